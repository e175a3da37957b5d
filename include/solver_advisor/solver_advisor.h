/**
 * The C API of solver-advisor, which ranks PETSc solver and preconditioner configurations for a
 * sparse matrix and predicts the time of a sparse matrix-vector product (SpMV).
 *
 * These conventions apply to every function:
 *
 * - Errors. No function prints, aborts or throws. A failed call returns an error status, stores a
 *   message for solver_advisor_last_error() and leaves its arguments unchanged, except that it sets
 *   an output handle to NULL. In addition to the statuses that it lists, a function may return
 *   SOLVER_ADVISOR_INVALID_ARGUMENT for a NULL or out-of-range argument,
 *   SOLVER_ADVISOR_OUT_OF_MEMORY or SOLVER_ADVISOR_FAILED.
 * - Pointers. A pointer refers to one object and must not be NULL, and the library does not retain
 *   it after the call, unless its description says otherwise. Strings are null-terminated.
 * - Threads. Threads may share a handle while none of them modifies it.
 */
#ifndef SOLVER_ADVISOR_H
#define SOLVER_ADVISOR_H

#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define SOLVER_ADVISOR_API __attribute__((visibility("default")))
#else
#define SOLVER_ADVISOR_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/** The result of a call. */
typedef enum solver_advisor_status {
  SOLVER_ADVISOR_OK = 0,
  /** An argument is NULL, out of range or inconsistent with another. */
  SOLVER_ADVISOR_INVALID_ARGUMENT = 1,
  /** The matrix is malformed, or the function does not support it. */
  SOLVER_ADVISOR_INVALID_MATRIX = 2,
  /** A file is missing, unreadable or malformed. */
  SOLVER_ADVISOR_INVALID_FILE = 3,
  /** A model or profile is corrupt or has an unsupported format. */
  SOLVER_ADVISOR_INVALID_MODEL = 4,
  SOLVER_ADVISOR_OUT_OF_MEMORY = 5,
  /** The input is valid, but the operation failed, for example in a callback or a write. */
  SOLVER_ADVISOR_FAILED = 6,
  /** solver_advisor_solver_solve() has not reached the tolerance. @since 0.10 */
  SOLVER_ADVISOR_NOT_CONVERGED = 7
} solver_advisor_status;

/** Storage layouts. SOLVER_ADVISOR_ONE_TRIANGLE may be added to either of the others. */
enum {
  /** The arrays are in compressed sparse row (CSR) format. */
  SOLVER_ADVISOR_BY_ROWS = 0,
  /** The arrays are in compressed sparse column (CSC) format. */
  SOLVER_ADVISOR_BY_COLUMNS = 1,
  /** The matrix is symmetric, and the arrays hold only its lower or only its upper triangle. */
  SOLVER_ADVISOR_ONE_TRIANGLE = 2
};

/** Levels of solver_advisor_features_compute(). Each level includes the lower ones. */
enum {
  /** Computes the Basic features of Yeom et al. (2016), at the cost of a few SpMVs. */
  SOLVER_ADVISOR_FEATURES_BASIC = 0,
  /** Adds every feature that the default method can use, and the probe features. */
  SOLVER_ADVISOR_FEATURES_ADVICE = 1,
  /** Adds the spectral features of Yeom et al., which can cost more than a solve. */
  SOLVER_ADVISOR_FEATURES_ADVANCED = 2
};

/** A validated sparse matrix, or one rank's rows of a distributed matrix. */
typedef struct solver_advisor_matrix solver_advisor_matrix;
/** A trained model of solver costs. */
typedef struct solver_advisor_model solver_advisor_model;
/** The constraints and solve parameters for a ranking. */
typedef struct solver_advisor_request solver_advisor_request;
/** A list of candidate solver configurations with cost estimates, best first. */
typedef struct solver_advisor_ranking solver_advisor_ranking;
/** The named numerical features of a matrix. */
typedef struct solver_advisor_features solver_advisor_features;
/** A list of matrix properties that slow down or break solvers. */
typedef struct solver_advisor_diagnoses solver_advisor_diagnoses;
/** The SpMV performance model of one machine. */
typedef struct solver_advisor_profile solver_advisor_profile;
/** A prediction of the SpMV time. */
typedef struct solver_advisor_spmv_time solver_advisor_spmv_time;

/**
 * Returns the version of the library.
 *
 * @return A string such as "0.6.0", with static lifetime.
 */
SOLVER_ADVISOR_API const char* solver_advisor_version(void);

/**
 * Returns the error message of the calling thread's last failed call.
 *
 * @return The message, or "" if no call has failed. It is valid until the next failed call on this
 *         thread.
 */
SOLVER_ADVISOR_API const char* solver_advisor_last_error(void);

/**
 * Sets the maximum thread count for the calling thread's later calls.
 *
 * The library uses at most two threads, to validate and scan a large matrix. Results do not depend
 * on the count. A thread that is bound to one core starts no second thread.
 *
 * @param[in] thread_count Maximum thread count, at least 1. The default is 1.
 * @return SOLVER_ADVISOR_OK, or an error status.
 * @since 0.5
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_allow_threads(int thread_count);

/* Matrices */

/**
 * Validates compressed sparse arrays with 32-bit indices and creates a view of them.
 *
 * The arrays must outlive `matrix` and remain unchanged; the library never writes to them. It
 * copies them only if indices are unsorted or duplicated. Duplicates are summed.
 *
 * @param[in]  row_count    Number of rows, at least 1.
 * @param[in]  column_count Number of columns, at least 1.
 * @param[in]  entry_count  Number of stored entries.
 * @param[in]  offsets      Start of each row; length row_count + 1. With SOLVER_ADVISOR_BY_COLUMNS,
 *                          start of each column; length column_count + 1.
 * @param[in]  indices      Column index of each entry, or row index with SOLVER_ADVISOR_BY_COLUMNS;
 *                          length entry_count.
 * @param[in]  values       Finite value of each entry; length entry_count.
 * @param[in]  index_base   0 or 1; applies to offsets and indices.
 * @param[in]  layout       SOLVER_ADVISOR_BY_ROWS or SOLVER_ADVISOR_BY_COLUMNS, optionally plus
 *                          SOLVER_ADVISOR_ONE_TRIANGLE.
 * @param[out] matrix       New matrix, or NULL on failure. Release it with
 *                          solver_advisor_matrix_destroy().
 * @return SOLVER_ADVISOR_OK; SOLVER_ADVISOR_INVALID_MATRIX if the sizes or arrays do not describe a
 *         matrix.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_matrix_create_i32(
    int64_t row_count, int64_t column_count, int64_t entry_count, const int32_t* offsets,
    const int32_t* indices, const double* values, int index_base, int layout,
    solver_advisor_matrix** matrix);

/**
 * Validates compressed sparse arrays with 64-bit indices and creates a view of them.
 *
 * The arrays must outlive `matrix` and remain unchanged; the library never writes to them. It
 * copies them only if indices are unsorted or duplicated. Duplicates are summed.
 *
 * @param[in]  row_count    Number of rows, at least 1.
 * @param[in]  column_count Number of columns, at least 1.
 * @param[in]  entry_count  Number of stored entries.
 * @param[in]  offsets      Start of each row; length row_count + 1. With SOLVER_ADVISOR_BY_COLUMNS,
 *                          start of each column; length column_count + 1.
 * @param[in]  indices      Column index of each entry, or row index with SOLVER_ADVISOR_BY_COLUMNS;
 *                          length entry_count.
 * @param[in]  values       Finite value of each entry; length entry_count.
 * @param[in]  index_base   0 or 1; applies to offsets and indices.
 * @param[in]  layout       SOLVER_ADVISOR_BY_ROWS or SOLVER_ADVISOR_BY_COLUMNS, optionally plus
 *                          SOLVER_ADVISOR_ONE_TRIANGLE.
 * @param[out] matrix       New matrix, or NULL on failure. Release it with
 *                          solver_advisor_matrix_destroy().
 * @return SOLVER_ADVISOR_OK; SOLVER_ADVISOR_INVALID_MATRIX if the sizes or arrays do not describe a
 *         matrix.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_matrix_create_i64(
    int64_t row_count, int64_t column_count, int64_t entry_count, const int64_t* offsets,
    const int64_t* indices, const double* values, int index_base, int layout,
    solver_advisor_matrix** matrix);

/**
 * The communicator of a distributed matrix or solve. The library does not link MPI, so the
 * application supplies the two collective operations. Each returns 0, or a negative error code,
 * and must not throw.
 *
 * @since 0.4
 */
typedef struct solver_advisor_team {
  /** Must be sizeof(solver_advisor_team). Later versions may append members. */
  size_t size;
  /** The first argument of both callbacks. */
  void* context;
  /** The rank of this process, from 0. */
  int rank;
  /** The number of ranks. */
  int ranks;
  /** The number of processes that share this node's available memory. */
  int ranks_on_node;
  /**
   * Reduces over all ranks, like MPI_Allreduce() with MPI_IN_PLACE.
   *
   * @param[in,out] values      Local operands on entry, results on return; length `count`.
   * @param[in]     count       Number of values.
   * @param[in]     use_maximum Nonzero for MPI_MAX, 0 for MPI_SUM.
   */
  int (*reduce)(void* context, double* values, int64_t count, int use_maximum);
  /**
   * Exchanges values between all ranks, like MPI_Alltoallv(). Both buffers are contiguous and in
   * rank order.
   *
   * @param[in]  send_buffer    Values to send; its length is the sum of `send_counts`.
   * @param[in]  send_counts    Number of values for each rank; length `ranks`.
   * @param[out] receive_buffer Values received; its length is the sum of `receive_counts`.
   * @param[in]  receive_counts Number of values from each rank; length `ranks`.
   */
  int (*exchange)(void* context, const double* send_buffer, const int64_t* send_counts,
                  double* receive_buffer, const int64_t* receive_counts);
} solver_advisor_team;

/**
 * Creates a distributed square matrix from each rank's rows, in CSR format with 32-bit indices.
 *
 * This call is collective, as are solver_advisor_recommend() and solver_advisor_features_compute()
 * on the result; an error on one rank is returned on all. Each rank owns a contiguous range of
 * rows, in rank order. The diagonal block is viewed, so its arrays must outlive `matrix` and remain
 * unchanged. The off-diagonal block is copied.
 *
 * @param[in]  team                 Communicator. It is copied; its `context` must outlive `matrix`.
 * @param[in]  row_count            Number of local rows. If it is 0, the arrays may be NULL.
 * @param[in]  offsets              Row starts of the diagonal block; length row_count + 1.
 * @param[in]  indices              Its column indices, relative to this rank's first row; length
 *                                  offsets[row_count] - index_base.
 * @param[in]  values               Its values; same length as `indices`.
 * @param[in]  off_diagonal_offsets Row starts of the off-diagonal block; length row_count + 1.
 * @param[in]  off_diagonal_columns Its global column indices; length
 *                                  off_diagonal_offsets[row_count] - index_base.
 * @param[in]  off_diagonal_values  Its values; same length as `off_diagonal_columns`.
 * @param[in]  index_base           0 or 1; applies to offsets and indices.
 * @param[out] matrix               New matrix, or NULL on failure. Release it with
 *                                  solver_advisor_matrix_destroy().
 * @return SOLVER_ADVISOR_OK; SOLVER_ADVISOR_INVALID_MATRIX if the sizes or arrays do not describe a
 *         matrix.
 * @since 0.4
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_matrix_create_shared_i32(
    const solver_advisor_team* team, int64_t row_count, const int32_t* offsets,
    const int32_t* indices, const double* values, const int32_t* off_diagonal_offsets,
    const int32_t* off_diagonal_columns, const double* off_diagonal_values, int index_base,
    solver_advisor_matrix** matrix);

/**
 * Creates a distributed square matrix from each rank's rows, in CSR format with 64-bit indices.
 *
 * This call is collective, as are solver_advisor_recommend() and solver_advisor_features_compute()
 * on the result; an error on one rank is returned on all. Each rank owns a contiguous range of
 * rows, in rank order. The diagonal block is viewed, so its arrays must outlive `matrix` and remain
 * unchanged. The off-diagonal block is copied.
 *
 * @param[in]  team                 Communicator. It is copied; its `context` must outlive `matrix`.
 * @param[in]  row_count            Number of local rows. If it is 0, the arrays may be NULL.
 * @param[in]  offsets              Row starts of the diagonal block; length row_count + 1.
 * @param[in]  indices              Its column indices, relative to this rank's first row; length
 *                                  offsets[row_count] - index_base.
 * @param[in]  values               Its values; same length as `indices`.
 * @param[in]  off_diagonal_offsets Row starts of the off-diagonal block; length row_count + 1.
 * @param[in]  off_diagonal_columns Its global column indices; length
 *                                  off_diagonal_offsets[row_count] - index_base.
 * @param[in]  off_diagonal_values  Its values; same length as `off_diagonal_columns`.
 * @param[in]  index_base           0 or 1; applies to offsets and indices.
 * @param[out] matrix               New matrix, or NULL on failure. Release it with
 *                                  solver_advisor_matrix_destroy().
 * @return SOLVER_ADVISOR_OK; SOLVER_ADVISOR_INVALID_MATRIX if the sizes or arrays do not describe a
 *         matrix.
 * @since 0.4
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_matrix_create_shared_i64(
    const solver_advisor_team* team, int64_t row_count, const int64_t* offsets,
    const int64_t* indices, const double* values, const int64_t* off_diagonal_offsets,
    const int64_t* off_diagonal_columns, const double* off_diagonal_values, int index_base,
    solver_advisor_matrix** matrix);

/**
 * Reads a Matrix Market, Harwell-Boeing, Rutherford-Boeing or PETSc binary file, plain or gzipped.
 *
 * A PETSc file that holds only an upper triangle is ambiguous, because SBAIJ matrices are stored
 * that way. It is rejected unless the file `path`.info has the line "# petsc-triangle symmetric" or
 * "# petsc-triangle triangular". The matrix of a captured system has the stored context.
 *
 * @param[in]  path   Path of the matrix file.
 * @param[out] matrix New matrix that owns its arrays, or NULL on failure. Release it with
 *                    solver_advisor_matrix_destroy().
 * @return SOLVER_ADVISOR_OK; SOLVER_ADVISOR_INVALID_FILE if the file is unreadable or malformed.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_matrix_read(const char* path,
                                                                    solver_advisor_matrix** matrix);

/**
 * Releases a matrix. It does not free the caller's arrays.
 *
 * @param[in] matrix Handle to release, or NULL.
 */
SOLVER_ADVISOR_API void solver_advisor_matrix_destroy(solver_advisor_matrix* matrix);

/* Models
 *
 * A NULL model selects the default model: the file that the environment variable
 * SOLVER_ADVISOR_MODEL names, which is read once at first use, or else the built-in model. */

/**
 * Loads a model that `solver-advisor train` or solver_advisor_train() wrote.
 *
 * @param[in]  path  Path of the model file.
 * @param[out] model New model, or NULL on failure. Release it with solver_advisor_model_destroy().
 * @return SOLVER_ADVISOR_OK; SOLVER_ADVISOR_INVALID_FILE if the file is unreadable;
 *         SOLVER_ADVISOR_INVALID_MODEL if it is not a valid model.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_model_load(const char* path,
                                                                   solver_advisor_model** model);

/**
 * Checks that a model can rank the candidates with the given ids.
 *
 * @param[in] model Model, or NULL for the default model.
 * @param[in] ids   Candidate ids, separated by commas or spaces; case-insensitive.
 * @return SOLVER_ADVISOR_OK; SOLVER_ADVISOR_INVALID_ARGUMENT for an unknown id, which the error
 *         message names.
 * @since 0.6
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_model_check_candidate_ids(const solver_advisor_model* model, const char* ids);

/**
 * Releases a model. Rankings that were computed with it remain valid.
 *
 * @param[in] model Handle to release, or NULL.
 */
SOLVER_ADVISOR_API void solver_advisor_model_destroy(solver_advisor_model* model);

/* Requests */

/**
 * Creates a request with default settings.
 *
 * @param[out] request New request, or NULL on failure. Release it with
 *                     solver_advisor_request_destroy().
 * @return SOLVER_ADVISOR_OK, or an error status.
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_request_create(solver_advisor_request** request);

/**
 * Declares the external packages of the application's PETSc. By default, only PETSc's built-in
 * methods are ranked.
 *
 * @param[in,out] request  Request to modify.
 * @param[in]     packages Any of "hypre", "mumps", "suitesparse", "superlu" and "superlu_dist",
 *                         separated by commas or spaces.
 * @return SOLVER_ADVISOR_OK, or an error status.
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_request_set_packages(solver_advisor_request* request, const char* packages);

/**
 * Sets the prefix of the options in each options string. By default there is none.
 *
 * @param[in,out] request Request to modify.
 * @param[in]     prefix  Options prefix of the KSP, such as "pressure_".
 * @return SOLVER_ADVISOR_OK, or an error status.
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_request_set_prefix(solver_advisor_request* request, const char* prefix);

/**
 * Sets the relative tolerance to rank for, and adds -ksp_rtol to each options string. By default,
 * the ranking is for 1e-8 and the options do not set a tolerance.
 *
 * @param[in,out] request Request to modify.
 * @param[in]     rtol    Relative residual tolerance, with 0 < rtol < 1.
 * @return SOLVER_ADVISOR_OK, or an error status.
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_request_set_tolerance(solver_advisor_request* request, double rtol);

/**
 * Sets the number of solves that share one setup.
 *
 * @param[in,out] request Request to modify.
 * @param[in]     count   Number of right-hand sides, at least 1. The default is 1.
 * @return SOLVER_ADVISOR_OK, or an error status.
 * @since 0.3
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_request_set_right_hand_sides(solver_advisor_request* request, int64_t count);

/**
 * Excludes candidates whose solver data may exceed a memory limit.
 *
 * @param[in,out] request   Request to modify.
 * @param[in]     max_bytes Positive limit for all ranks together. The default is infinity.
 * @return SOLVER_ADVISOR_OK, or an error status.
 * @since 0.3
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_request_set_memory_limit(solver_advisor_request* request, double max_bytes);

/**
 * Sets the number of MPI ranks that will run the solve.
 *
 * @param[in,out] request    Request to modify.
 * @param[in]     rank_count Number of ranks, at least 1. The default is the rank count of the
 *                           matrix.
 * @return SOLVER_ADVISOR_OK, or an error status.
 * @since 0.3
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_request_set_ranks(solver_advisor_request* request, int rank_count);

/**
 * Excludes or includes direct solvers.
 *
 * @param[in,out] request        Request to modify.
 * @param[in]     iterative_only Nonzero to exclude direct solvers. The default is 0.
 * @return SOLVER_ADVISOR_OK, or an error status.
 * @since 0.3
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_request_set_iterative_only(solver_advisor_request* request, int iterative_only);

/**
 * Declares the symmetry and definiteness of the matrix. solver_advisor_recommend() fails if the
 * entries contradict the declaration.
 *
 * @param[in,out] request   Request to modify.
 * @param[in]     structure "unknown" (the default), "symmetric" (up to rounding errors), "definite"
 *                          or "indefinite". The last two imply symmetry.
 * @return SOLVER_ADVISOR_OK, or an error status.
 * @since 0.3
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_request_set_structure(solver_advisor_request* request, const char* structure);

/**
 * Selects the machine for which times are predicted.
 *
 * @param[in,out] request Request to modify.
 * @param[in]     profile Profile of the target machine, or NULL (the default) for this machine.
 * @return SOLVER_ADVISOR_OK, or an error status.
 * @since 0.3
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_request_set_profile(
    solver_advisor_request* request, const solver_advisor_profile* profile);

/**
 * Limits the length of the ranking. By default it holds every applicable candidate.
 *
 * @param[in,out] request Request to modify.
 * @param[in]     count   Maximum number of candidates, at least 1.
 * @return SOLVER_ADVISOR_OK, or an error status.
 * @since 0.3
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_request_set_top(solver_advisor_request* request, int64_t count);

/**
 * Sets a property of the mesh. Only the methods "paper" and "paper-advanced" use hints.
 *
 * @param[in,out] request Request to modify.
 * @param[in]     name    "dimensions", "components" (unknowns per node), "order",
 *                        "refinement_level", "min_mesh_size" or "max_mesh_size".
 * @param[in]     value   A positive length for a mesh size, an integer from 0 for "order" and
 *                        "refinement_level", and otherwise an integer from 1.
 * @return SOLVER_ADVISOR_OK, or an error status.
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_request_set_hint(solver_advisor_request* request, const char* name, double value);

/**
 * Selects the ranking method.
 *
 * @param[in,out] request Request to modify.
 * @param[in]     method  "default"; "paper", the method of Yeom et al. (2016); or "paper-advanced",
 *                        which adds their spectral features.
 * @return SOLVER_ADVISOR_OK, or an error status.
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_request_set_method(solver_advisor_request* request, const char* method);

/**
 * Releases a request.
 *
 * @param[in] request Handle to release, or NULL.
 */
SOLVER_ADVISOR_API void solver_advisor_request_destroy(solver_advisor_request* request);

/* Rankings
 *
 * Cost estimates and explanations are computed on first access. With a model of format 1, the
 * estimates that were added in version 0.3 are NaN. */

/**
 * Ranks the candidate solver configurations that apply to a matrix, best first.
 *
 * @param[in]  model   Model, or NULL for the default model.
 * @param[in]  matrix  Square matrix, sequential or distributed.
 * @param[in]  request Request, or NULL for the default settings.
 * @param[out] ranking New ranking of at least one candidate, or NULL on failure. Release it with
 *                     solver_advisor_ranking_destroy().
 * @return SOLVER_ADVISOR_OK; SOLVER_ADVISOR_INVALID_MATRIX if `matrix` is not square or has an
 *         empty row or column; SOLVER_ADVISOR_INVALID_ARGUMENT if no candidate satisfies `request`.
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_recommend(const solver_advisor_model* model, const solver_advisor_matrix* matrix,
                         const solver_advisor_request* request, solver_advisor_ranking** ranking);

/**
 * Gets the number of candidates in a ranking.
 *
 * @param[in]  ranking Ranking to query.
 * @param[out] count   Number of candidates.
 * @return SOLVER_ADVISOR_OK, or an error status.
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_ranking_count(const solver_advisor_ranking* ranking, int64_t* count);

/**
 * Reports whether the matrix is outside the model's training distribution. If so, the ranking
 * favours methods that rarely fail, and its estimates are less reliable.
 *
 * @param[in]  ranking                Ranking to query.
 * @param[out] is_out_of_distribution 1 if it is outside, otherwise 0.
 * @return SOLVER_ADVISOR_OK, or an error status.
 * @since 0.3
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_ranking_unfamiliar(
    const solver_advisor_ranking* ranking, int* is_out_of_distribution);

/**
 * Gets the rank count of the training measurements that the estimates are based on. Times for more
 * ranks are simulated from these with a model of the communication.
 *
 * @param[in]  ranking    Ranking to query.
 * @param[out] rank_count Number of MPI ranks.
 * @return SOLVER_ADVISOR_OK, or an error status.
 * @since 0.4
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_ranking_measured_ranks(const solver_advisor_ranking* ranking, int* rank_count);

/**
 * Gets a candidate's complete PETSc options string.
 *
 * @param[in]  ranking  Ranking to query.
 * @param[in]  position Position of the candidate, from 0 (the best).
 * @param[out] options  Options string. Valid until `ranking` is destroyed.
 * @return SOLVER_ADVISOR_OK, or an error status.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_ranking_options(
    const solver_advisor_ranking* ranking, int64_t position, const char** options);

/**
 * Gets a candidate's id.
 *
 * @param[in]  ranking  Ranking to query.
 * @param[in]  position Position of the candidate, from 0 (the best).
 * @param[out] id       Id, such as "cg-icc0". Valid until `ranking` is destroyed.
 * @return SOLVER_ADVISOR_OK, or an error status.
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_ranking_id(const solver_advisor_ranking* ranking, int64_t position, const char** id);

/**
 * Gets a candidate's solution method.
 *
 * @param[in]  ranking  Ranking to query.
 * @param[in]  position Position of the candidate, from 0 (the best).
 * @param[out] method   "direct", or a Krylov method such as "cg", "gmres" or "bcgs". Valid until
 *                      `ranking` is destroyed.
 * @return SOLVER_ADVISOR_OK, or an error status.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_ranking_method(
    const solver_advisor_ranking* ranking, int64_t position, const char** method);

/**
 * Gets a candidate's preconditioner.
 *
 * @param[in]  ranking        Ranking to query.
 * @param[in]  position       Position of the candidate, from 0 (the best).
 * @param[out] preconditioner A name such as "ilu" or "boomeramg". For a direct method it is the
 *                            factorisation, such as "cholesky", or "redundant" if each rank
 *                            factorises the entire matrix. Valid until `ranking` is destroyed.
 * @return SOLVER_ADVISOR_OK, or an error status.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_ranking_preconditioner(
    const solver_advisor_ranking* ranking, int64_t position, const char** preconditioner);

/**
 * Gets the number of a candidate's options other than its method and preconditioner.
 *
 * @param[in]  ranking  Ranking to query.
 * @param[in]  position Position of the candidate, from 0 (the best).
 * @param[out] count    Number of parameters.
 * @return SOLVER_ADVISOR_OK, or an error status.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_ranking_parameter_count(
    const solver_advisor_ranking* ranking, int64_t position, int64_t* count);

/**
 * Gets one parameter of a candidate.
 *
 * @param[in]  ranking         Ranking to query.
 * @param[in]  position        Position of the candidate, from 0 (the best).
 * @param[in]  parameter_index Index of the parameter, from 0.
 * @param[out] name            Option name, such as "pc_factor_levels". Valid until `ranking` is
 *                             destroyed.
 * @param[out] value           Option value, such as "2", or "" for a flag. Valid until `ranking` is
 *                             destroyed.
 * @return SOLVER_ADVISOR_OK, or an error status.
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_ranking_parameter(const solver_advisor_ranking* ranking, int64_t position,
                                 int64_t parameter_index, const char** name, const char** value);

/**
 * Gets a human-readable explanation of a candidate's position.
 *
 * @param[in]  ranking  Ranking to query.
 * @param[in]  position Position of the candidate, from 0 (the best).
 * @param[out] reason   A few sentences, whose wording may change between versions. Valid until
 *                      `ranking` is destroyed.
 * @return SOLVER_ADVISOR_OK, or an error status.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_ranking_reason(
    const solver_advisor_ranking* ranking, int64_t position, const char** reason);

/**
 * Gets a candidate's predicted time for the setup and all solves, assuming that it converges.
 *
 * @param[in]  ranking  Ranking to query.
 * @param[in]  position Position of the candidate, from 0 (the best).
 * @param[out] seconds  Wall-clock time.
 * @return SOLVER_ADVISOR_OK, or an error status.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_ranking_seconds(
    const solver_advisor_ranking* ranking, int64_t position, double* seconds);

/**
 * Gets the lower bound of the 90% prediction interval of a candidate's time.
 *
 * @param[in]  ranking  Ranking to query.
 * @param[in]  position Position of the candidate, from 0 (the best).
 * @param[out] seconds  Lower bound.
 * @return SOLVER_ADVISOR_OK, or an error status.
 * @since 0.3
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_ranking_seconds_low(
    const solver_advisor_ranking* ranking, int64_t position, double* seconds);

/**
 * Gets the upper bound of the 90% prediction interval of a candidate's time.
 *
 * @param[in]  ranking  Ranking to query.
 * @param[in]  position Position of the candidate, from 0 (the best).
 * @param[out] seconds  Upper bound.
 * @return SOLVER_ADVISOR_OK, or an error status.
 * @since 0.3
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_ranking_seconds_high(
    const solver_advisor_ranking* ranking, int64_t position, double* seconds);

/**
 * Gets a candidate's predicted setup time, which solver_advisor_ranking_seconds() includes.
 *
 * @param[in]  ranking  Ranking to query.
 * @param[in]  position Position of the candidate, from 0 (the best).
 * @param[out] seconds  Wall-clock time.
 * @return SOLVER_ADVISOR_OK, or an error status.
 * @since 0.3
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_ranking_setup_seconds(
    const solver_advisor_ranking* ranking, int64_t position, double* seconds);

/**
 * Gets a candidate's predicted iteration count.
 *
 * @param[in]  ranking         Ranking to query.
 * @param[in]  position        Position of the candidate, from 0 (the best).
 * @param[out] iteration_count Iterations per right-hand side.
 * @return SOLVER_ADVISOR_OK, or an error status.
 * @since 0.3
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_ranking_iterations(
    const solver_advisor_ranking* ranking, int64_t position, double* iteration_count);

/**
 * Gets a candidate's predicted peak memory use for solver data.
 *
 * @param[in]  ranking  Ranking to query.
 * @param[in]  position Position of the candidate, from 0 (the best).
 * @param[out] bytes    Sum over all ranks.
 * @return SOLVER_ADVISOR_OK, or an error status.
 * @since 0.3
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_ranking_memory(
    const solver_advisor_ranking* ranking, int64_t position, double* bytes);

/**
 * Gets the lower bound of the 90% prediction interval of a candidate's peak memory.
 *
 * @param[in]  ranking  Ranking to query.
 * @param[in]  position Position of the candidate, from 0 (the best).
 * @param[out] bytes    Lower bound.
 * @return SOLVER_ADVISOR_OK, or an error status.
 * @since 0.8
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_ranking_get_memory_low(
    const solver_advisor_ranking* ranking, int64_t position, double* bytes);

/**
 * Gets the upper bound of the 90% prediction interval of a candidate's peak memory.
 *
 * @param[in]  ranking  Ranking to query.
 * @param[in]  position Position of the candidate, from 0 (the best).
 * @param[out] bytes    Upper bound.
 * @return SOLVER_ADVISOR_OK, or an error status.
 * @since 0.8
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_ranking_get_memory_high(
    const solver_advisor_ranking* ranking, int64_t position, double* bytes);

/**
 * Gets the estimated probability that a candidate fails, or is over ten times slower than the
 * fastest candidate.
 *
 * @param[in]  ranking  Ranking to query.
 * @param[in]  position Position of the candidate, from 0 (the best).
 * @param[out] risk     Probability, from 0 to 1.
 * @return SOLVER_ADVISOR_OK, or an error status.
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_ranking_risk(const solver_advisor_ranking* ranking, int64_t position, double* risk);

/**
 * Releases a ranking and its strings.
 *
 * @param[in] ranking Handle to release, or NULL.
 */
SOLVER_ADVISOR_API void solver_advisor_ranking_destroy(solver_advisor_ranking* ranking);

/* Diagnoses */

/**
 * Detects matrix properties that slow down or break solvers. It costs about twice as much as
 * solver_advisor_recommend().
 *
 * @param[in]  matrix    Square matrix; must not be distributed.
 * @param[out] diagnoses New list, which may be empty, or NULL on failure. Release it with
 *                       solver_advisor_diagnoses_destroy().
 * @return SOLVER_ADVISOR_OK; SOLVER_ADVISOR_INVALID_MATRIX if `matrix` is not square or has an
 *         empty row or column.
 * @since 0.2
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_diagnose(const solver_advisor_matrix* matrix, solver_advisor_diagnoses** diagnoses);

/**
 * Gets the number of diagnoses.
 *
 * @param[in]  diagnoses List to query.
 * @param[out] count     Number of diagnoses.
 * @return SOLVER_ADVISOR_OK, or an error status.
 * @since 0.2
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_diagnoses_count(const solver_advisor_diagnoses* diagnoses, int64_t* count);

/**
 * Gets the stable identifier of a diagnosis. Later versions may add identifiers.
 *
 * @param[in]  diagnoses List to query.
 * @param[in]  position  Index of the diagnosis, from 0.
 * @param[out] kind      Identifier, such as "saddle_point". Valid until `diagnoses` is destroyed.
 * @return SOLVER_ADVISOR_OK, or an error status.
 * @since 0.2
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_diagnoses_kind(
    const solver_advisor_diagnoses* diagnoses, int64_t position, const char** kind);

/**
 * Gets the description of a diagnosis.
 *
 * @param[in]  diagnoses List to query.
 * @param[in]  position  Index of the diagnosis, from 0.
 * @param[out] finding   Human-readable text. Valid until `diagnoses` is destroyed.
 * @return SOLVER_ADVISOR_OK, or an error status.
 * @since 0.2
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_diagnoses_finding(
    const solver_advisor_diagnoses* diagnoses, int64_t position, const char** finding);

/**
 * Gets the recommended action for a diagnosis.
 *
 * @param[in]  diagnoses List to query.
 * @param[in]  position  Index of the diagnosis, from 0.
 * @param[out] remedy    Human-readable text. Valid until `diagnoses` is destroyed.
 * @return SOLVER_ADVISOR_OK, or an error status.
 * @since 0.2
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_diagnoses_remedy(
    const solver_advisor_diagnoses* diagnoses, int64_t position, const char** remedy);

/**
 * Releases a list of diagnoses and its strings.
 *
 * @param[in] diagnoses Handle to release, or NULL.
 * @since 0.2
 */
SOLVER_ADVISOR_API void solver_advisor_diagnoses_destroy(solver_advisor_diagnoses* diagnoses);

/* Features */

/**
 * Computes the features of a matrix up to a level, and those that derive from the request's hints.
 *
 * @param[in]  matrix   Square matrix, sequential or distributed.
 * @param[in]  request  Request that holds the hints, or NULL for none.
 * @param[in]  level    One of the SOLVER_ADVISOR_FEATURES_* levels.
 * @param[out] features New feature set, or NULL on failure. Release it with
 *                      solver_advisor_features_destroy().
 * @return SOLVER_ADVISOR_OK; SOLVER_ADVISOR_INVALID_MATRIX if `matrix` is not square.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_features_compute(
    const solver_advisor_matrix* matrix, const solver_advisor_request* request, int level,
    solver_advisor_features** features);

/**
 * Gets the number of computed features.
 *
 * @param[in]  features Feature set to query.
 * @param[out] count    Number of features.
 * @return SOLVER_ADVISOR_OK, or an error status.
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_features_count(const solver_advisor_features* features, int64_t* count);

/**
 * Gets the name of a computed feature.
 *
 * @param[in]  features Feature set to query.
 * @param[in]  position Index of the feature, from 0.
 * @param[out] name     Feature name, with static lifetime.
 * @return SOLVER_ADVISOR_OK, or an error status.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_features_name(
    const solver_advisor_features* features, int64_t position, const char** name);

/**
 * Gets the value of a computed feature.
 *
 * @param[in]  features Feature set to query.
 * @param[in]  name     Feature name, such as "frobenius_norm".
 * @param[out] value    Feature value.
 * @return SOLVER_ADVISOR_OK; SOLVER_ADVISOR_INVALID_ARGUMENT if `name` was not computed.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_features_value(
    const solver_advisor_features* features, const char* name, double* value);

/**
 * Releases a feature set.
 *
 * @param[in] features Handle to release, or NULL.
 */
SOLVER_ADVISOR_API void solver_advisor_features_destroy(solver_advisor_features* features);

/* SpMV time
 *
 * These functions predict the steady-state time of one PETSc MatMult() on an AIJ matrix. A NULL
 * profile selects this machine, one active core and a PETSc with 32-bit indices. The first call
 * loads the neural network; on a processor other than that of the built-in profile, it also runs a
 * short microbenchmark. */

/**
 * Loads a profile that `solver-advisor calibrate` wrote on any machine.
 *
 * @param[in]  path    Path of the profile file.
 * @param[out] profile New profile, or NULL on failure. Release it with
 *                     solver_advisor_profile_destroy().
 * @return SOLVER_ADVISOR_OK; SOLVER_ADVISOR_INVALID_FILE if the file is unreadable;
 *         SOLVER_ADVISOR_INVALID_MODEL if it is not a valid profile.
 * @since 0.2
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_profile_load(const char* path, solver_advisor_profile** profile);

/**
 * Releases a profile.
 *
 * @param[in] profile Handle to release, or NULL.
 * @since 0.2
 */
SOLVER_ADVISOR_API void solver_advisor_profile_destroy(solver_advisor_profile* profile);

/**
 * Predicts the SpMV time of a matrix from a sample of its sparsity pattern.
 *
 * A matrix that is stored by columns or as one triangle is first converted to full CSR, which costs
 * several SpMVs.
 *
 * @param[in]  profile Profile of the target machine, or NULL for this machine.
 * @param[in]  matrix  Square or rectangular matrix; must not be distributed.
 * @param[out] time    New prediction, or NULL on failure. Release it with
 *                     solver_advisor_spmv_time_destroy().
 * @return SOLVER_ADVISOR_OK, or an error status.
 * @since 0.2
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_spmv_predict(const solver_advisor_profile* profile,
                            const solver_advisor_matrix* matrix, solver_advisor_spmv_time** time);

/**
 * Predicts the SpMV time of a full CSR sparsity pattern with 32-bit indices.
 *
 * Only a sample of the arrays is read and validated, so the cost does not depend on their length.
 * The index width does not affect the prediction.
 *
 * @param[in]  profile      Profile of the target machine, or NULL for this machine.
 * @param[in]  row_count    Number of rows, at least 1.
 * @param[in]  column_count Number of columns, at least 1.
 * @param[in]  entry_count  Number of stored entries.
 * @param[in]  offsets      Start of each row; length row_count + 1.
 * @param[in]  indices      Column indices, ascending in each row; length entry_count.
 * @param[in]  index_base   0 or 1; applies to offsets and indices.
 * @param[out] time         New prediction, or NULL on failure. Release it with
 *                          solver_advisor_spmv_time_destroy().
 * @return SOLVER_ADVISOR_OK; SOLVER_ADVISOR_INVALID_MATRIX if the sizes or the sampled entries are
 *         invalid.
 * @since 0.2
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_spmv_predict_i32(
    const solver_advisor_profile* profile, int64_t row_count, int64_t column_count,
    int64_t entry_count, const int32_t* offsets, const int32_t* indices, int index_base,
    solver_advisor_spmv_time** time);

/**
 * Predicts the SpMV time of a full CSR sparsity pattern with 64-bit indices.
 *
 * Only a sample of the arrays is read and validated, so the cost does not depend on their length.
 * The index width does not affect the prediction.
 *
 * @param[in]  profile      Profile of the target machine, or NULL for this machine.
 * @param[in]  row_count    Number of rows, at least 1.
 * @param[in]  column_count Number of columns, at least 1.
 * @param[in]  entry_count  Number of stored entries.
 * @param[in]  offsets      Start of each row; length row_count + 1.
 * @param[in]  indices      Column indices, ascending in each row; length entry_count.
 * @param[in]  index_base   0 or 1; applies to offsets and indices.
 * @param[out] time         New prediction, or NULL on failure. Release it with
 *                          solver_advisor_spmv_time_destroy().
 * @return SOLVER_ADVISOR_OK; SOLVER_ADVISOR_INVALID_MATRIX if the sizes or the sampled entries are
 *         invalid.
 * @since 0.2
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_spmv_predict_i64(
    const solver_advisor_profile* profile, int64_t row_count, int64_t column_count,
    int64_t entry_count, const int64_t* offsets, const int64_t* indices, int index_base,
    solver_advisor_spmv_time** time);

/**
 * Gets the predicted SpMV time.
 *
 * @param[in]  time    Prediction to query.
 * @param[out] seconds Wall-clock time of one SpMV.
 * @return SOLVER_ADVISOR_OK, or an error status.
 * @since 0.2
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_spmv_time_seconds(const solver_advisor_spmv_time* time, double* seconds);

/**
 * Gets the lower bound of the 90% prediction interval of the SpMV time.
 *
 * @param[in]  time    Prediction to query.
 * @param[out] seconds Lower bound.
 * @return SOLVER_ADVISOR_OK, or an error status.
 * @since 0.2
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_spmv_time_low(const solver_advisor_spmv_time* time, double* seconds);

/**
 * Gets the upper bound of the 90% prediction interval of the SpMV time.
 *
 * @param[in]  time    Prediction to query.
 * @param[out] seconds Upper bound.
 * @return SOLVER_ADVISOR_OK, or an error status.
 * @since 0.2
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_spmv_time_high(const solver_advisor_spmv_time* time, double* seconds);

/**
 * Gets the processor that the prediction applies to.
 *
 * @param[in]  time    Prediction to query.
 * @param[out] machine Processor name. Valid until `time` is destroyed.
 * @return SOLVER_ADVISOR_OK, or an error status.
 * @since 0.2
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_spmv_time_machine(const solver_advisor_spmv_time* time, const char** machine);

/**
 * Gets the number of cores that the prediction assumes to run such an SpMV concurrently.
 *
 * @param[in]  time       Prediction to query.
 * @param[out] core_count Number of active cores.
 * @return SOLVER_ADVISOR_OK, or an error status.
 * @since 0.2
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_spmv_time_busy_cores(const solver_advisor_spmv_time* time, int* core_count);

/**
 * Reports whether the neural network was trained on the target machine.
 *
 * @param[in]  time          Prediction to query.
 * @param[out] is_calibrated 1 if so; 0 if the microbenchmark scaled the prediction from another
 *                           machine.
 * @return SOLVER_ADVISOR_OK, or an error status.
 * @since 0.2
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_spmv_time_calibrated(const solver_advisor_spmv_time* time, int* is_calibrated);

/**
 * Releases a prediction.
 *
 * @param[in] time Handle to release, or NULL.
 * @since 0.2
 */
SOLVER_ADVISOR_API void solver_advisor_spmv_time_destroy(solver_advisor_spmv_time* time);

#ifdef __cplusplus
}
#endif

#endif
