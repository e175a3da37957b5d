#include "advise/p_multigrid_work.hpp"

#include <cmath>

#include "config/p_multigrid_generator.hpp"

namespace solver_advisor::advise {
namespace {

void add_coarse_factorisation(const config::LinearElementLevel& level, double nonzero_count,
                              WorkEstimate& work) {
  const double row_count = level.row_count;
  const bool is_3d = level.dimension == 3;
  const double factor_size = (is_3d ? 15 * std::cbrt(row_count) : 110) * row_count / nonzero_count;
  const double setup_spmv_count = (6000 + (is_3d ? row_count : 0)) * row_count / nonzero_count;
  work.setup_spmv_count += setup_spmv_count;
  work.numeric_setup_spmv_count += setup_spmv_count;
  work.iteration_spmv_count += 7 * factor_size;
  work.memory_ratio += factor_size;
}

// Stretched cells concentrate a row's weight in a few couplings, which a point smoother handles
// poorly. An aspect ratio of 10 multiplies the iteration count by about 5.
double estimate_anisotropy_factor(const features::Features& features, int component_count) {
  const double isotropic_limit = component_count > 1 ? 0.56 : 0.37;
  const double excess = features[features::Feature::coupling_squares] - isotropic_limit;
  return std::exp(5 * std::fmin(std::fmax(excess, 0), 1));
}

}  // namespace

// The constants are fitted to Poisson and elasticity problems of degree 2 to 4 on perturbed meshes
// of simplices and boxes.
WorkEstimate estimate_p_multigrid_work(const config::SolverConfig& config,
                                       const features::Features& features,
                                       const config::ProblemContext& context) {
  using features::Feature;
  const config::LinearElementLevel level = config::estimate_linear_element_level(features, context);
  const auto degree = static_cast<double>(context.element_degree);
  // The coarse level and the mesh traversal matter less with longer rows and a higher degree.
  const double coarse_weight = 1 / (features[Feature::mean_row_nonzeros] * (degree - 1));
  WorkEstimate work{.setup_spmv_count = 15 + 2000 * coarse_weight,
                    .numeric_setup_spmv_count = 10 + 1200 * coarse_weight,
                    .iteration_spmv_count = 4 + 55 * coarse_weight,
                    .iteration_count = 2 + 5 * degree,
                    .memory_ratio = 1 + 25 * coarse_weight,
                    .breakdown_probability = 0.01};
  if (!config.get_factor_value("mat_solver_type").empty()) {
    add_coarse_factorisation(level, features[Feature::nonzeros], work);
    work.iteration_count += 6 * (degree - 1);
  } else if (level.component_count > 1) {
    // BoomerAMG cannot separate the components if some nodes are partly constrained.
    work.iteration_count += degree == 2 && context.block_size == 1 ? 50 : 12 * (degree - 1);
  }
  work.iteration_count *= estimate_anisotropy_factor(features, level.component_count);
  work.iteration_spmv_count += estimate_krylov_spmv_count(config, features, work.iteration_count);
  return work;
}

}  // namespace solver_advisor::advise
