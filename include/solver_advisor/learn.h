/**
 * Custom models: capturing linear systems from a run, recording the times of the application's
 * solvers, and training. The conventions of solver_advisor.h apply.
 *
 * @since 0.5
 */
#ifndef SOLVER_ADVISOR_LEARN_H
#define SOLVER_ADVISOR_LEARN_H

#include <solver_advisor/solver_advisor.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A sampler that saves linear systems for `solver-advisor collect`. */
typedef struct solver_advisor_capture solver_advisor_capture;
/** A measurement table that is open for appending. */
typedef struct solver_advisor_table solver_advisor_table;

/* Captures
 *
 * PETSc applications call solver_advisor_petsc_capture() instead. */

/**
 * A sequential linear system A x = b with the stopping test |b - A x| <= max(rtol |b|, atol).
 * Below, n is the row count of `matrix`.
 */
typedef struct solver_advisor_system {
  /** Must be sizeof(solver_advisor_system). Later versions may append members. */
  size_t size;
  /** The prefix of the file name, such as "pressure", or NULL for "system". */
  const char* name;
  /**
   * The matrix A, or the preconditioning matrix if `operator_matrix` is set. It must not be
   * distributed. Its context's grid, mesh level count, element degree and constraint row count are
   * saved too.
   */
  const solver_advisor_matrix* matrix;
  /** The right-hand side; length n. */
  const double* b;
  /** The initial guess; length n, or NULL for zeros. */
  const double* guess;
  /** The relative tolerance. */
  double rtol;
  /** The absolute tolerance. */
  double atol;
  /** The number of unknowns per node; 0 means that of the context, or else 1. */
  int block_size;
  /** The field index of each row, from 0; length n, or NULL. */
  const int32_t* fields;
  /** The dimension of the null space. */
  int null_vectors;
  /** Its orthonormal basis, in column-major order; length n * null_vectors. */
  const double* null_space;
  /** The dimension of the near-null space. */
  int near_null_vectors;
  /** Its orthonormal basis, in column-major order; length n * near_null_vectors. */
  const double* near_null_space;
  /** Since 0.8, like the member below. A, if it differs from `matrix`; otherwise NULL. */
  const solver_advisor_matrix* operator_matrix;
  /**
   * The context's `coordinate_dimension` consecutive coordinates of each node, or NULL. The nodes
   * are those of the context's grid, or else the n / block_size blocks.
   */
  const double* coordinates;
} solver_advisor_system;

/**
 * Creates a capture, which keeps up to 32 systems sampled across a run and prefers failed solves.
 *
 * To stay within its limits, it deletes files that it wrote earlier, and never any other file.
 *
 * @param[in]  directory Output directory; created at the first save if it is missing.
 * @param[in]  max_bytes Positive limit on the total size of the files.
 * @param[out] capture   New capture, or NULL on failure. Release it with
 *                       solver_advisor_capture_destroy().
 * @return SOLVER_ADVISOR_OK, or an error status.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_capture_create(
    const char* directory, double max_bytes, solver_advisor_capture** capture);

/**
 * Counts a solve and decides whether to save its system. Call it after every solve. The fraction of
 * selected systems decreases as the run continues.
 *
 * @param[in,out] capture           Capture that samples the run.
 * @param[in]     row_count         Number of rows of the matrix.
 * @param[in]     entry_count       Number of stored entries of the matrix and a separate operator.
 * @param[in]     null_vector_count Sum of the null space and near-null space dimensions.
 * @param[in]     has_failed        Nonzero if the solve did not converge.
 * @param[out]    should_save       1 if solver_advisor_capture_save() should follow, otherwise 0.
 * @return SOLVER_ADVISOR_OK, or an error status.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_capture_offer(
    solver_advisor_capture* capture, int64_t row_count, int64_t entry_count, int null_vector_count,
    int has_failed, int* should_save);

/**
 * Saves the system of the last solver_advisor_capture_offer(), if that call selected it.
 *
 * @param[in,out] capture Capture that samples the run.
 * @param[in]     system  System to save. Neither it nor its arrays are retained.
 * @return SOLVER_ADVISOR_OK; SOLVER_ADVISOR_FAILED if the file cannot be written.
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_capture_save(solver_advisor_capture* capture, const solver_advisor_system* system);

/**
 * Releases a capture. Its files remain.
 *
 * @param[in] capture Handle to release, or NULL.
 */
SOLVER_ADVISOR_API void solver_advisor_capture_destroy(solver_advisor_capture* capture);

/* Measurement tables and training */

/**
 * Opens a measurement table for appending, or creates it.
 *
 * @param[in]  path  Path of the CSV file.
 * @param[out] table New handle, or NULL on failure. Release it with solver_advisor_table_destroy().
 * @return SOLVER_ADVISOR_OK; SOLVER_ADVISOR_INVALID_FILE if the file is not a measurement table;
 *         SOLVER_ADVISOR_FAILED if another writer has locked it.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_table_open(const char* path,
                                                                   solver_advisor_table** table);

/**
 * Appends the measurement of one solve, which is in the file when the call returns.
 *
 * The first record of a matrix also computes its features. Training needs the times of several
 * solvers on each matrix, at the same tolerance.
 *
 * @param[in,out] table         Table to append to.
 * @param[in]     matrix        Square matrix; must not be distributed.
 * @param[in]     solver        Non-empty name without control characters or surrounding spaces. A
 *                              model that is trained on the table returns it as the candidate id.
 * @param[in]     rtol          Requested relative tolerance, with 0 < rtol < 1.
 * @param[in]     seconds       Positive wall-clock time of the setup and the solve.
 * @param[in]     has_converged Nonzero if the recomputed residual met the tolerance.
 * @return SOLVER_ADVISOR_OK; SOLVER_ADVISOR_INVALID_MATRIX if `matrix` is not square or has an
 *         empty row or column; SOLVER_ADVISOR_INVALID_FILE if the table holds measurements of
 *         PETSc's solvers.
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_table_record(solver_advisor_table* table, const solver_advisor_matrix* matrix,
                            const char* solver, double rtol, double seconds, int has_converged);

/**
 * Releases a table handle and its file lock.
 *
 * @param[in] table Handle to release, or NULL.
 */
SOLVER_ADVISOR_API void solver_advisor_table_destroy(solver_advisor_table* table);

/**
 * Trains a model on the calling thread, like `solver-advisor train TABLE --out MODEL`.
 *
 * @param[in] table_path Path of a measurement table, or of a directory of tables.
 * @param[in] model_path Path of the model file, which is replaced atomically.
 * @return SOLVER_ADVISOR_OK; SOLVER_ADVISOR_INVALID_FILE if a table is unreadable or malformed;
 *         SOLVER_ADVISOR_INVALID_ARGUMENT if `model_path` is an input table or feature table.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_train(const char* table_path,
                                                              const char* model_path);

#ifdef __cplusplus
}
#endif

#endif
