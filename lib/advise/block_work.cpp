#include "advise/block_work.hpp"

#include <algorithm>
#include <cmath>

#include "config/block_generator.hpp"
#include "config/grid_generator.hpp"

namespace solver_advisor::advise {
namespace {

using enum features::Feature;

bool has_child(const config::SolverConfig& config, std::string_view prefix) {
  return std::ranges::contains(config.children, prefix, &config::SolverConfig::prefix);
}

// Returns the size of the Krylov basis as a multiple of the matrix's size.
double estimate_basis_ratio(const features::Features& features, double vector_count) {
  return vector_count * 8 / (12 * features[mean_row_nonzeros] + 20);
}

// The constants are fitted to Taylor-Hood, stabilised Q1-Q1 and Raviart-Thomas systems in 2D and
// 3D. The terms in 1 / row_length are the costs of coarse levels and vectors, which long rows
// amortise.
WorkEstimate estimate_schur_work(const config::SolverConfig& config,
                                 const features::Features& features,
                                 const config::ProblemContext& context) {
  const double row_length = features[mean_row_nonzeros];
  const bool has_mass = has_child(config, "mass_");
  const bool has_laplacian = has_child(config, "laplacian_");
  // Neither approximation has convection, so the iterations grow with the Reynolds number.
  const double cell_peclet_number = config::has_both_couplings(features) ? features[asymmetry] : 0;
  const double convection_factor =
      1 + std::min(0.3 * cell_peclet_number * std::cbrt(context.constraint_row_count), 4.0);
  const bool uses_grid = config.children.front().preconditioner == config::kGridMultigrid;
  double iteration_count = 22;
  double setup = 25 + 800 / row_length;
  double application = 0.7 + 32 / row_length;
  if (has_mass) {
    iteration_count = (has_laplacian ? 30 : 40) * convection_factor;
    setup = (uses_grid ? 35 + 400 / row_length : 50 + 1200 / row_length) + (has_laplacian ? 15 : 0);
    application =
        (uses_grid ? 0.8 + 30 / row_length : 1.2 + 70 / row_length) + (has_laplacian ? 0.5 : 0);
  }
  return {.setup_spmv_count = setup,
          .numeric_setup_spmv_count = setup,
          .iteration_spmv_count =
              application + estimate_krylov_spmv_count(config, features, iteration_count),
          .iteration_count = iteration_count,
          .memory_ratio = 3 + estimate_basis_ratio(features, std::min(iteration_count, 100.0) + 20),
          // Large row sums also occur in optimisation problems, whose Schur complement is no
          // Laplacian.
          .breakdown_probability = has_mass ? 0.03 : 0.1};
}

// The costs of a multigrid method that depend on neither the Krylov method nor the matrix.
struct CycleWork {
  double setup_spmv_count;
  double cycle_spmv_count;
  double iteration_count;
  double memory_ratio;
  // A numeric setup that keeps the interpolation costs this fraction of the whole.
  double numeric_setup_fraction = 1;
};

WorkEstimate add_krylov_work(CycleWork work, const config::SolverConfig& config,
                             const features::Features& features) {
  const bool is_cg = config.krylov_method == "cg";
  return {
      .setup_spmv_count = work.setup_spmv_count,
      .numeric_setup_spmv_count = work.numeric_setup_fraction * work.setup_spmv_count,
      .iteration_spmv_count = work.cycle_spmv_count +
                              estimate_krylov_spmv_count(config, features, work.iteration_count),
      .iteration_count = work.iteration_count,
      .memory_ratio =
          work.memory_ratio + estimate_basis_ratio(features, is_cg ? 4 : work.iteration_count),
      // An indefinite operator, as in time-harmonic problems, defeats these methods.
      .breakdown_probability = features::is_known_indefinite(features) ? 0.5 : 0.03};
}

}  // namespace

WorkEstimate estimate_block_work(const config::SolverConfig& config,
                                 const features::Features& features,
                                 const config::ProblemContext& context) {
  // These are measured on linear and quadratic elasticity, and on lowest-order edge elements.
  constexpr CycleWork kAggregationWork{120, 7.5, 22, 4, 0.8};
  constexpr CycleWork kGamgWork{430, 7.3, 35, 5, 0.4};
  constexpr CycleWork kAmsWork{150, 26, 12, 6};
  if (config.preconditioner == config::kSchurPreconditioner)
    return estimate_schur_work(config, features, context);
  if (config.preconditioner == config::kAmsPreconditioner)
    return add_krylov_work(kAmsWork, config, features);
  return add_krylov_work(config.preconditioner == "gamg" ? kGamgWork : kAggregationWork, config,
                         features);
}

double estimate_saddle_point_slowdown(const config::ProblemContext& context) {
  // Even a factorisation needs 30 to 45 iterations.
  return context.has_separate_preconditioning_matrix && context.constraint_row_count > 0 ? 4 : 1;
}

}  // namespace solver_advisor::advise
