#include "config/air_generator.hpp"

#include "config/petsc_options.hpp"

namespace solver_advisor::config {
namespace {

// AIR's restriction removes the need for pre-smoothing and for an accurate interpolation.
constexpr std::string_view kOptions =
    "-ksp_type gmres -ksp_pc_side right -pc_type hypre -pc_hypre_type boomeramg "
    "-pc_hypre_boomeramg_coarsen_type HMIS -pc_hypre_boomeramg_restriction_type 1 "
    "-pc_hypre_boomeramg_strongthresholdR 0.1 -pc_hypre_boomeramg_Adroptol 1e-3 "
    "-pc_hypre_boomeramg_Adroptype 1 -pc_hypre_boomeramg_interp_type direct "
    "-pc_hypre_boomeramg_P_max 1 -pc_hypre_boomeramg_grid_sweeps_down 0 "
    "-pc_hypre_boomeramg_relax_type_all SOR/Jacobi";

// Detects a diagonally dominant M-matrix that is far from symmetric, with the short rows of a
// two-dimensional problem. In three dimensions, ILU(1) is faster than AIR.
bool is_planar_upwind_matrix(const features::Features& features) {
  using enum features::Feature;
  return features[asymmetry] > 0.9 && features[opposing_share] > 0.99 &&
         features[weakly_dominant_share] > 0.99 && features[zero_diagonal_share] == 0 &&
         features[mean_row_nonzeros] <= 5;
}

}  // namespace

void AirGenerator::generate_candidates(const GeneratorInput& input, GeneratorOutput& output) const {
  if (input.features[features::Feature::nonzeros] < kLargeNonzeroCount ||
      input.context.null_space_dimension > 0 || !is_planar_upwind_matrix(input.features))
    return;
  output.configs.push_back(parse_petsc_options(kOptions));
  output.configs.back().id = kAirId;
}

}  // namespace solver_advisor::config
