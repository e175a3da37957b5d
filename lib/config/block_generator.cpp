#include "config/block_generator.hpp"

#include "base/format.hpp"
#include "config/grid_generator.hpp"
#include "config/petsc_options.hpp"

namespace solver_advisor::config {
namespace {

using enum features::Feature;

// Below this size, a factorisation is about as fast, and more reliable.
constexpr double kMinNonzeroCount = 200'000;
// From this ProblemContext::primal_mass_ratio, relaxation suffices for the primal block.
constexpr double kMinRelaxationMassRatio = 0.25;
// The mass term slows the mass approximation by a factor that grows with the mass ratio times the
// number of constraints. From this product, the Laplacian term saves more than it costs.
constexpr double kMinLaplacianGain = 10;

void add_block_solver(SolverConfig& parent, std::string_view prefix, std::string_view options) {
  const std::string prefixed = to_petsc_options(parse_petsc_options(options), prefix);
  parent.children.push_back(std::move(parse_petsc_options(prefixed).children.front()));
}

// The cycle is symmetric, with one Gauss-Seidel sweep each way.
std::string make_boomeramg_options(double strong_threshold) {
  return base::format(
      "-pc_type hypre -pc_hypre_boomeramg_coarsen_type HMIS -pc_hypre_boomeramg_interp_type ext+i "
      "-pc_hypre_boomeramg_P_max 4 -pc_hypre_boomeramg_no_CF "
      "-pc_hypre_boomeramg_relax_type_down SOR/Jacobi "
      "-pc_hypre_boomeramg_relax_type_up backward-SOR/Jacobi "
      // Elimination would fail on the singular Laplacian of an enclosed flow.
      "-pc_hypre_boomeramg_relax_type_coarse symmetric-SOR/Jacobi "
      "-pc_hypre_boomeramg_strong_threshold {}",
      strong_threshold);
}

SolverConfig make_schur_root(std::string id, std::string krylov_method) {
  return {.id = std::move(id),
          .krylov_method = std::move(krylov_method),
          .preconditioner = std::string(kSchurPreconditioner),
          .parameters = {{"ksp_pc_side", "right"}, {"ksp_gmres_restart", "100"}}};
}

// The primal block is like a mass matrix, as in Darcy flow or a short time step.
SolverConfig make_darcy_config() {
  SolverConfig config = make_schur_root("schur:sor+laplacian", "gmres");
  add_block_solver(config, "primal_", "-pc_type sor");
  add_block_solver(config, "laplacian_", make_boomeramg_options(0.5));
  return config;
}

// The primal block is elliptic.
SolverConfig make_stokes_config(const ProblemContext& context, bool uses_grid) {
  // The grid multigrid has single precision, which needs a flexible method.
  SolverConfig config = uses_grid ? make_schur_root("schur:grid+mass", "fgmres")
                                  : make_schur_root("schur:amg+mass", "gmres");
  if (uses_grid) config.set_parameter("pc_schur_keep_coupling", "");
  add_block_solver(
      config, "primal_",
      uses_grid ? base::format("-pc_type {}", kGridMultigrid) : make_boomeramg_options(0.25));
  // Only a separate matrix can hold a mass matrix; the alternative is diagonal.
  add_block_solver(config, "mass_",
                   context.has_separate_preconditioning_matrix ? "-pc_type bjacobi -sub_pc_type icc"
                                                               : "-pc_type jacobi");
  const double mass_ratio = context.primal_mass_ratio;
  if (mass_ratio * static_cast<double>(context.constraint_row_count) >= kMinLaplacianGain) {
    config.id += "+laplacian";
    config.set_parameter("pc_schur_laplacian_weight", base::format("{:.3g}", mass_ratio));
    add_block_solver(config, "laplacian_", make_boomeramg_options(0.5));
  }
  return config;
}

// Returns whether the primal block has whole nodes of a grid that suits the grid multigrid.
bool has_primal_grid(const GeneratorInput& input) {
  const auto& [x_size, y_size, z_size] = input.context.grid_shape;
  const std::int64_t node_count = x_size * y_size * z_size;
  return has_multigrid_shape(input.context) && !input.context.is_grid_reduced &&
         input.context.constraint_row_count == node_count &&
         count_unknowns_per_node(input.features, input.context) <= kMaxGridBlockSize + 1;
}

void add_schur_configs(const GeneratorInput& input, std::vector<SolverConfig>& configs) {
  const ProblemContext& context = input.context;
  // A separate preconditioning matrix may be block triangular.
  if (!has_both_couplings(input.features) && !context.has_separate_preconditioning_matrix) return;
  if (context.primal_mass_ratio >= kMinRelaxationMassRatio)
    return configs.push_back(make_darcy_config());
  if (has_primal_grid(input)) configs.push_back(make_stokes_config(context, true));
  configs.push_back(make_stokes_config(context, false));
}

// The method is CG for a symmetric matrix, and otherwise GMRES.
SolverConfig make_krylov_config(const GeneratorInput& input, std::string_view family,
                                std::string_view options) {
  const bool is_symmetric = features::is_symmetric(input.features);
  SolverConfig config = parse_petsc_options(
      base::format("{} {}",
                   is_symmetric ? "-ksp_type cg -ksp_norm_type unpreconditioned"
                                : "-ksp_type gmres -ksp_pc_side right -ksp_gmres_restart 60",
                   options));
  config.id = base::format("{}+{}", family, config.krylov_method);
  return config;
}

void add_aggregation_configs(const GeneratorInput& input, std::vector<SolverConfig>& configs) {
  // The largest block of the builder's kernels.
  constexpr std::int64_t kMaxBlockSize = 6;
  const ProblemContext& context = input.context;
  const std::int64_t attached_count = context.near_null_space_dimension;
  const bool has_coordinates = attached_count == 0 && context.coordinate_dimension > 1 &&
                               context.coordinate_dimension == context.block_size;
  // Translations alone are what the catalogue's multigrid assumes.
  const bool has_rotations = attached_count > context.block_size || attached_count == kMaxBlockSize;
  if (context.block_size < 2 || !(has_coordinates || has_rotations)) return;
  if (attached_count <= kMaxBlockSize && context.block_size <= kMaxBlockSize) {
    configs.push_back(make_krylov_config(input, "modes:aggregation",
                                         base::format("-pc_type {}", kAggregationPreconditioner)));
  }
  // Plain options can express this one.
  if (has_rotations)
    configs.push_back(
        make_krylov_config(input, "modes:gamg", "-pc_type gamg -pc_gamg_coarse_eq_limit 500"));
}

}  // namespace

bool has_both_couplings(const features::Features& features) {
  // Below 1, because Dirichlet rows may keep their columns.
  constexpr double kMinPatternSymmetry = 0.8;
  return features[pattern_symmetry] >= kMinPatternSymmetry;
}

void BlockGenerator::generate_candidates(const GeneratorInput& input,
                                         GeneratorOutput& output) const {
  if (input.features[nonzeros] < kMinNonzeroCount) return;
  if (input.context.constraint_row_count > 0) return add_schur_configs(input, output.configs);
  if (input.context.has_discrete_gradient) {
    return output.configs.push_back(
        make_krylov_config(input, "edges:ams", base::format("-pc_type {}", kAmsPreconditioner)));
  }
  add_aggregation_configs(input, output.configs);
}

}  // namespace solver_advisor::config
