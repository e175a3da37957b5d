#include <solver_advisor/preconditioner.h>

#include <optional>

#include "boundary.hpp"
#include "handles.hpp"
#include "multigrid/grid_multigrid.hpp"

using namespace solver_advisor;
using namespace solver_advisor::capi;

struct solver_advisor_preconditioner {
  multigrid::CycleParameters parameters;
  std::optional<multigrid::GridMultigrid> multigrid;
  std::int64_t row_count = 0;
};

solver_advisor_status solver_advisor_preconditioner_create(
    const solver_advisor_config* config, solver_advisor_preconditioner** preconditioner) {
  return create_handle(__func__, preconditioner, [&] {
    return solver_advisor_preconditioner{
        multigrid::parse_cycle_parameters(require_non_null(config, "config")->node)};
  });
}

solver_advisor_status solver_advisor_preconditioner_set_up(
    solver_advisor_preconditioner* preconditioner, const solver_advisor_matrix* matrix) {
  return run_with_default_fenv(__func__, [&] {
    require_non_null(preconditioner, "preconditioner");
    sparse::require_square(require_non_null(matrix, "matrix")->matrix);
    preconditioner->row_count = matrix->matrix.get_row_count();
    preconditioner->multigrid.emplace(matrix->matrix, matrix->distributed_part.get(),
                                      matrix->context, preconditioner->parameters);
  });
}

solver_advisor_status solver_advisor_preconditioner_apply(
    solver_advisor_preconditioner* preconditioner, int64_t row_count, const double* residual,
    double* correction) {
  return run_with_default_fenv(__func__, [&] {
    if (!require_non_null(preconditioner, "preconditioner")->multigrid) {
      base::throw_error(base::ErrorCode::invalid_argument,
                        "`preconditioner` has no matrix. Set it up first.");
    }
    if (row_count != preconditioner->row_count) {
      base::throw_error(base::ErrorCode::invalid_argument,
                        "`row_count` is {}, but the matrix has {} local rows.", row_count,
                        preconditioner->row_count);
    }
    if (row_count > 0) {
      require_non_null(residual, "residual");
      require_non_null(correction, "correction");
    }
    preconditioner->multigrid->apply_cycle(std::span(residual, row_count),
                                           std::span(correction, row_count));
  });
}

void solver_advisor_preconditioner_destroy(solver_advisor_preconditioner* preconditioner) {
  delete preconditioner;
}
