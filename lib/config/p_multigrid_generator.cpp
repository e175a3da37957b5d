#include "config/p_multigrid_generator.hpp"

#include <algorithm>
#include <cmath>

#include "base/format.hpp"
#include "config/petsc_options.hpp"

namespace solver_advisor::config {
namespace {

using features::Feature;

// A forward sweep before the coarse correction and a backward one after it keep the cycle
// symmetric, at half the cost of two symmetric sweeps.
constexpr std::string_view kSmoother =
    "-pc_mg_distinct_smoothup -mg_levels_ksp_type richardson -mg_levels_ksp_max_it 1 "
    "-mg_levels_pc_type sor -mg_levels_pc_sor_local_forward -mg_levels_up_ksp_type richardson "
    "-mg_levels_up_ksp_max_it 1 -mg_levels_up_pc_type sor -mg_levels_up_pc_sor_local_backward";
constexpr std::string_view kCoarseBoomerAmg =
    "-mg_coarse_pc_type hypre -mg_coarse_pc_hypre_boomeramg_coarsen_type HMIS "
    "-mg_coarse_pc_hypre_boomeramg_interp_type ext+i -mg_coarse_pc_hypre_boomeramg_P_max 4 "
    "-mg_coarse_pc_hypre_boomeramg_no_CF";
constexpr std::string_view kCoarseMumps =
    "-mg_coarse_pc_type cholesky -mg_coarse_pc_factor_mat_solver_type mumps "
    "-mg_coarse_mat_mumps_icntl_14 200";

SolverConfig make_config(std::string_view coarse_name, std::string_view coarse_options) {
  SolverConfig config = parse_petsc_options(
      base::format("-ksp_type cg -ksp_norm_type unpreconditioned -pc_type {} {} {}", kPMultigrid,
                   kSmoother, coarse_options));
  config.id = base::format("p-multigrid:{}", coarse_name);
  return config;
}

}  // namespace

LinearElementLevel estimate_linear_element_level(const features::Features& features,
                                                 const ProblemContext& context) {
  // The block size is 1 from degree 3 up, or if only some components of a node are constrained. So
  // the rigid-body modes count too: 3 in two dimensions and 6 in three.
  const int component_count =
      static_cast<int>(std::max(context.block_size, context.near_null_space_dimension / 3 + 1));
  // In two dimensions a node has at most (degree + 2)^2 neighbours on average.
  const double neighbour_count = features[Feature::mean_row_nonzeros] / component_count;
  const int dimension = neighbour_count > std::pow(context.element_degree + 2, 2) ? 3 : 2;
  return {dimension, component_count,
          features[Feature::rows] / std::pow(context.element_degree, dimension)};
}

void PMultigridGenerator::generate_candidates(const GeneratorInput& input,
                                              GeneratorOutput& output) const {
  // No symbolic analysis precedes a nested factorisation, so its size is bounded here.
  constexpr double kMaxFactorRowCountIn2d = 500'000;
  constexpr double kMaxFactorRowCountIn3d = 60'000;
  const ProblemContext& context = input.context;
  // A stored system keeps its degree, but not the mesh that the builder needs.
  if (context.element_degree < 2 || context.mesh_level_count == 0 ||
      input.features[Feature::nonzeros] < kLargeNonzeroCount)
    return;
  output.configs.push_back(make_config("boomeramg", kCoarseBoomerAmg));
  const LinearElementLevel level = estimate_linear_element_level(input.features, context);
  if (level.component_count > 1 && context.null_space_dimension == 0 &&
      level.row_count <= (level.dimension == 2 ? kMaxFactorRowCountIn2d : kMaxFactorRowCountIn3d))
    output.configs.push_back(make_config("mumps", kCoarseMumps));
}

}  // namespace solver_advisor::config
