#include "config/safeguards.hpp"

#include "base/text.hpp"

#include "config/name_list.hpp"
#include "config/petsc_options.hpp"

namespace solver_advisor::config {
namespace {

// The flexible and pipelined methods may support only right preconditioning.
bool has_preconditioned_norm(const SolverConfig& config) {
  const std::string& method = config.krylov_method;
  return config.preconditioner != "none" && !is_one_of(method, {"fgmres", "gcr"}) &&
         !method.starts_with("fbcgs") && !method.starts_with("pipe");
}

bool has_unbounded_shift(const SolverConfig& node) {
  const Parameter* const shift = node.find_parameter("pc_factor_shift_type");
  return shift == nullptr ? node.preconditioner == "icc"
                          : base::to_lower_case(shift->value) == "positive_definite";
}

}  // namespace

void bound_factor_shifts(SolverConfig& config) {
  if (has_unbounded_shift(config)) config.set_parameter("pc_factor_shift_type", "nonzero");
  for (SolverConfig& child : config.children) bound_factor_shifts(child);
}

std::string bound_factor_shifts(const std::string& options) {
  SolverConfig config = parse_petsc_options(options);
  if (!config.has_node(has_unbounded_shift)) return options;
  bound_factor_shifts(config);
  return to_petsc_options(config);
}

SolverConfig parse_safe_config(const CatalogueEntry& entry) {
  SolverConfig config = parse_solver_config(entry);
  bound_factor_shifts(config);
  return config;
}

SolverConfig resolve_solver_config(std::string_view id_or_options) {
  const std::vector<CatalogueEntry>& catalogue = get_built_in_catalogue();

  const std::string_view text = base::trim_whitespace(id_or_options);
  if (!text.starts_with('-'))
    return parse_safe_config(catalogue[find_catalogue_index(base::to_lower_case(text))]);
  SolverConfig config = parse_safe_config(make_custom_entry("custom", std::string(text)));
  const std::string options = to_petsc_options(config);
  for (const CatalogueEntry& entry : catalogue) {
    if (SolverConfig built_in = parse_safe_config(entry); to_petsc_options(built_in) == options)
      return built_in;
  }
  return config;
}

void use_scaled_residual_test(SolverConfig& config) {
  if (config.solver_class == SolverClass::direct) {
    // A triangular solve weights all rows equally, so only the initial guess can pass too early.
    config.set_parameter("ksp_check_norm_iteration", "0");
  } else if (has_preconditioned_norm(config)) {
    for (auto& [name, value] : config.parameters) {
      if (name == "ksp_norm_type") value = "preconditioned";
      if (name == "ksp_pc_side") value = "left";
    }
  }
}

bool has_reliable_scaled_test(const SolverConfig& config) {
  if (config.solver_class == SolverClass::direct) return true;
  // Relaxation underestimates a smooth error several times more than ILU does, and BiCGStab leaves
  // a larger error than GMRES at the same ILU(0)-preconditioned residual.
  const bool is_relaxation =
      is_one_of(config.preconditioner, {"jacobi", "sor", "composite", "ksp"});
  const bool is_ilu0 = config.get_subdomain_config().preconditioner == "ilu" &&
                       config.get_factor_value("levels").empty();
  return has_preconditioned_norm(config) && !is_relaxation &&
         (!is_ilu0 || config.krylov_method == "gmres");
}

}  // namespace solver_advisor::config
