/**
 * The library's own preconditioner: geometric multigrid for structured grids. Since 0.8.
 *
 * The rules of solver_advisor.h apply. With a distributed matrix, the set-up and the application
 * are collective.
 */
#ifndef SOLVER_ADVISOR_PRECONDITIONER_H
#define SOLVER_ADVISOR_PRECONDITIONER_H

#include <solver_advisor/config.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct solver_advisor_preconditioner solver_advisor_preconditioner;

/**
 * Creates a preconditioner that has no matrix yet.
 *
 * @param[in]  config         Its preconditioner must be "advisor_grid". It is not kept.
 * @param[out] preconditioner Release with solver_advisor_preconditioner_destroy(). NULL on failure.
 * @return SOLVER_ADVISOR_OK, or SOLVER_ADVISOR_INVALID_ARGUMENT for another preconditioner or an
 *         invalid parameter.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_preconditioner_create(
    const solver_advisor_config* config, solver_advisor_preconditioner** preconditioner);

/**
 * Builds the preconditioner for a matrix, and discards the previous one.
 *
 * @param[in,out] preconditioner The preconditioner.
 * @param[in]     matrix         It is not kept, but its team's `context` must stay valid. If the
 *                               matrix's context has no grid, the grid is detected.
 * @return SOLVER_ADVISOR_OK, or SOLVER_ADVISOR_INVALID_MATRIX if the matrix fits no grid.
 */
SOLVER_ADVISOR_API solver_advisor_status solver_advisor_preconditioner_set_up(
    solver_advisor_preconditioner* preconditioner, const solver_advisor_matrix* matrix);

/**
 * Applies one cycle. It is symmetric if the matrix is, and linear only to single precision, so use
 * it with CG or a flexible method.
 *
 * @param[in,out] preconditioner No other thread may use it during the call.
 * @param[in]     row_count      The number of local rows.
 * @param[in]     residual       One value for each local row.
 * @param[out]    correction     One value for each local row. It may be `residual`.
 * @return SOLVER_ADVISOR_OK, or SOLVER_ADVISOR_INVALID_ARGUMENT if the preconditioner is not set up
 *         for `row_count` rows.
 */
SOLVER_ADVISOR_API solver_advisor_status
solver_advisor_preconditioner_apply(solver_advisor_preconditioner* preconditioner,
                                    int64_t row_count, const double* residual, double* correction);

/**
 * Releases a preconditioner.
 *
 * @param[in] preconditioner From solver_advisor_preconditioner_create(), or NULL.
 */
SOLVER_ADVISOR_API void solver_advisor_preconditioner_destroy(
    solver_advisor_preconditioner* preconditioner);

#ifdef __cplusplus
}
#endif

#endif
