/**
 * Solves A x = b from compressed sparse arrays, with the fastest method and a verified residual.
 *
 * The application links only libsolver_advisor. The first solver loads PETSc, and initialises MPI
 * and PETSc unless the application has; an application that uses either must initialise it before
 * that. A solver runs on the calling process alone, and no call is collective.
 *
 * The conventions of solver_advisor.h apply. PETSc is not thread-safe, so concurrent calls are
 * serialised, and the application must not call PETSc from another thread meanwhile.
 *
 * @since 0.10
 */
#ifndef SOLVER_ADVISOR_SOLVER_H
#define SOLVER_ADVISOR_SOLVER_H

#include <solver_advisor/guard.h>
#include <solver_advisor/solver_advisor.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A square matrix with the state that a sequence of solves shares. */
typedef struct solver_advisor_solver solver_advisor_solver;

/**
 * Creates a solver from a copy of compressed sparse arrays with 32-bit indices.
 *
 * @param[in]  row_count   Number of rows and of columns.
 * @param[in]  entry_count Number of stored entries.
 * @param[in]  offsets     Start of each row or column; length row_count + 1.
 * @param[in]  indices     Column or row index of each entry, in any order; length entry_count.
 *                         Duplicates are summed.
 * @param[in]  values      Finite value of each entry; length entry_count.
 * @param[in]  index_base  0 or 1; applies to offsets and indices.
 * @param[in]  layout      As in solver_advisor_matrix_create_i32().
 * @param[out] solver      New solver, or NULL on failure. Release it with
 *                         solver_advisor_solver_destroy().
 * @return SOLVER_ADVISOR_OK; SOLVER_ADVISOR_INVALID_MATRIX if the sizes or arrays do not describe a
 *         matrix; SOLVER_ADVISOR_FAILED if PETSc cannot be loaded or MPI has been finalised.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_solver_create_i32(
    int64_t row_count, int64_t entry_count, const int32_t* offsets, const int32_t* indices,
    const double* values, int index_base, int layout, solver_advisor_solver** solver);

/** Equals solver_advisor_solver_create_i32(), for 64-bit indices. */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_solver_create_i64(
    int64_t row_count, int64_t entry_count, const int64_t* offsets, const int64_t* indices,
    const double* values, int index_base, int layout, solver_advisor_solver** solver);

/**
 * Creates a solver that views a matrix. Only arrays that PETSc cannot use are copied: those that
 * are not full CSR from index 0 with PETSc's index width.
 *
 * @param[in]  matrix Square matrix that is not distributed. Its arrays must remain valid and
 *                    unchanged until `solver` is destroyed or gets another matrix.
 * @param[out] solver New solver, or NULL on failure. Release it with
 *                    solver_advisor_solver_destroy().
 * @return The statuses of solver_advisor_solver_create_i32().
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_solver_create(const solver_advisor_matrix* matrix, solver_advisor_solver** solver);

/**
 * Replaces the matrix by a copy of arrays with 32-bit indices. If its pattern is unchanged, later
 * solves may reuse the setup.
 *
 * @param[in,out] solver Solver to modify. The other parameters are those of
 *                       solver_advisor_solver_create_i32().
 * @return SOLVER_ADVISOR_OK; SOLVER_ADVISOR_INVALID_MATRIX if the sizes or arrays do not describe a
 *         matrix.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_solver_set_matrix_i32(
    solver_advisor_solver* solver, int64_t row_count, int64_t entry_count, const int32_t* offsets,
    const int32_t* indices, const double* values, int index_base, int layout);

/** Equals solver_advisor_solver_set_matrix_i32(), for 64-bit indices. */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_solver_set_matrix_i64(
    solver_advisor_solver* solver, int64_t row_count, int64_t entry_count, const int64_t* offsets,
    const int64_t* indices, const double* values, int index_base, int layout);

/**
 * Replaces the values of the matrix by a copy of `values`. Later solves may reuse the setup.
 *
 * @param[in,out] solver      Solver that has a copy of arrays, not a view of a matrix.
 * @param[in]     entry_count Number of stored entries of those arrays.
 * @param[in]     values      Finite value of each entry, in the same order; length entry_count.
 * @return SOLVER_ADVISOR_OK, or an error status.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_solver_update_values(
    solver_advisor_solver* solver, int64_t entry_count, const double* values);

/**
 * Sets the stopping criteria: |b - A x| <= max(rtol |b|, atol), and an iteration limit.
 *
 * @param[in,out] solver         Solver to modify.
 * @param[in]     rtol           Relative tolerance, with 0 <= rtol < 1. The default is 1e-8.
 * @param[in]     atol           Finite absolute tolerance, at least 0. The default is 0.
 * @param[in]     max_iterations Limit over all attempts, at least 1. The default is 10,000.
 * @return SOLVER_ADVISOR_OK, or an error status.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_solver_set_tolerances(
    solver_advisor_solver* solver, double rtol, double atol, int64_t max_iterations);

/**
 * Sets an -advisor_* option of docs/petsc.md, and discards the setup.
 *
 * @param[in,out] solver Solver to modify.
 * @param[in]     name   Name without "-advisor_", such as "memory_limit" or "log".
 * @param[in]     value  Value, such as "8e9".
 * @return SOLVER_ADVISOR_OK; SOLVER_ADVISOR_INVALID_ARGUMENT for an unknown name or invalid value.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_solver_set_option(
    solver_advisor_solver* solver, const char* name, const char* value);

/**
 * Solves A x = b.
 *
 * @param[in,out] solver        Solver to use.
 * @param[in]     row_count     Length of the vectors, which must be the matrix's row count.
 * @param[in]     b             Finite right-hand side.
 * @param[in]     initial_guess Finite initial guess, or NULL for zero.
 * @param[out]    x             Solution. It may be the same array as `b` or `initial_guess`.
 * @return SOLVER_ADVISOR_OK if the recomputed residual meets the tolerance or is rounding error;
 *         otherwise SOLVER_ADVISOR_NOT_CONVERGED, and `x` holds the best iterate.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_solver_solve(solver_advisor_solver* solver,
                                                                     int64_t row_count,
                                                                     const double* b,
                                                                     const double* initial_guess,
                                                                     double* x);

/**
 * Gets the result of the last solve, also of one that has not converged.
 *
 * @param[in]  solver            Solver to query.
 * @param[out] outcome           Why the solve has ended.
 * @param[out] iteration_count   Number of iterations over all attempts.
 * @param[out] relative_residual Recomputed |b - A x| / |b|, or 0 if b is zero.
 * @return SOLVER_ADVISOR_OK; SOLVER_ADVISOR_INVALID_ARGUMENT before the first solve.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_solver_get_result(
    const solver_advisor_solver* solver, solver_advisor_outcome* outcome, int64_t* iteration_count,
    double* relative_residual);

/**
 * Gets the configuration with which the last solve has ended. Both strings are valid until the
 * next solve, and are empty if the solve has ended without a candidate.
 *
 * @param[in]  solver  Solver to query.
 * @param[out] id      Candidate id, such as "cg-icc0".
 * @param[out] options Its PETSc options.
 * @return SOLVER_ADVISOR_OK; SOLVER_ADVISOR_INVALID_ARGUMENT before the first solve.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_solver_get_config(
    const solver_advisor_solver* solver, const char** id, const char** options);

/**
 * Releases a solver.
 *
 * @param[in] solver Handle to release, or NULL.
 */
SOLVER_ADVISOR_API void solver_advisor_solver_destroy(solver_advisor_solver* solver);

#ifdef __cplusplus
}
#endif

#endif
