#include "advise/grid_work.hpp"

#include <algorithm>
#include <cmath>

#include "config/grid_generator.hpp"

namespace solver_advisor::advise {

WorkEstimate estimate_grid_work(const config::SolverConfig& config,
                                const features::Features& features,
                                const config::ProblemContext& context) {
  using enum features::Feature;
  const bool is_system = config::count_unknowns_per_node(features, context) > 1;

  // The coarse stencils are full, so a sparse finest one makes them relatively more expensive.
  const double row_length = features[mean_row_nonzeros];
  const double setup_spmv_count = 8 + 70 / row_length;
  const double cycle_spmv_count = 1.2 + 12 / row_length;

  double cycle_count = is_system ? 14 : 9;
  // Off-diagonal entries far above the diagonal indicate near incompressibility or convection.
  cycle_count *= std::pow(10, 2 * std::clamp(features[mean_dominance] - 0.45, 0.0, 0.5));

  const double cycles_per_iteration = config.krylov_method == "fbcgs" ? 2 : 1;
  const double iteration_count = cycle_count / std::pow(cycles_per_iteration, 0.75);

  return {.setup_spmv_count = setup_spmv_count,
          .numeric_setup_spmv_count = 0.8 * setup_spmv_count,
          .iteration_spmv_count =
              cycles_per_iteration *
              (cycle_spmv_count + estimate_krylov_spmv_count(config, features, iteration_count)),
          .iteration_count = iteration_count,
          .memory_ratio = 1 + 14 / row_length,
          .breakdown_probability = is_system ? 0.04 : 0.01};
}

}  // namespace solver_advisor::advise
