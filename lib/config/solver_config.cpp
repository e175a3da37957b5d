#include "config/solver_config.hpp"

#include "config/name_list.hpp"

namespace solver_advisor::config {

const Parameter* SolverConfig::find_parameter(std::string_view name) const {
  const auto found = std::ranges::find(parameters, name, &Parameter::name);
  return found == parameters.end() ? nullptr : &*found;
}

std::string_view SolverConfig::get_value(std::string_view name) const {
  const Parameter* const parameter = find_parameter(name);
  return parameter == nullptr ? std::string_view() : parameter->value;
}

std::string_view SolverConfig::get_factor_value(std::string_view name) const {
  constexpr std::string_view kPrefix = "pc_factor_";
  for (const auto& [full_name, value] : parameters) {
    if (full_name.starts_with(kPrefix) &&
        std::string_view(full_name).substr(kPrefix.size()) == name)
      return value;
  }
  for (const SolverConfig& child : children) {
    if (const std::string_view value = child.get_factor_value(name); !value.empty()) return value;
  }
  return {};
}

void SolverConfig::set_parameter(std::string_view name, std::string_view value) {
  const auto found = std::ranges::find(parameters, name, &Parameter::name);
  if (found == parameters.end()) {
    // Most nodes have at most this many parameters.
    parameters.reserve(4);
    parameters.emplace_back(std::string(name), std::string(value));
  } else {
    found->value = value;
  }
}

const std::string& SolverConfig::get_method_name() const {
  static const std::string direct = "direct";
  return solver_class == SolverClass::direct ? direct : krylov_method;
}

const std::string& SolverConfig::get_preconditioner_name() const {
  const Parameter* const hypre_type = find_parameter("pc_hypre_type");
  return hypre_type == nullptr ? preconditioner : hypre_type->value;
}

const SolverConfig& SolverConfig::get_subdomain_config() const {
  const auto found = std::ranges::find_if(children, [&](const SolverConfig& child) {
    return !child.preconditioner.empty() &&
           is_one_of(std::string_view(child.prefix).substr(prefix.size()), {"sub_", "redundant_"});
  });
  return found == children.end() ? *this : *found;
}

Family SolverConfig::get_family() const {
  if (solver_class == SolverClass::direct) return Family::direct;
  if (preconditioner == "advisor_grid") return Family::grid;
  if (is_one_of(preconditioner, {"fieldsplit", "advisor_schur"})) return Family::field_split;
  if (solver_class == SolverClass::amg) return Family::multigrid;
  return is_one_of(preconditioner, {"ilu", "icc", "bjacobi", "asm"}) ? Family::incomplete
                                                                     : Family::relaxation;
}

bool keeps_interpolation(const SolverConfig& config) {
  return config.has_node([](const SolverConfig& node) {
    return is_one_of(node.preconditioner, {"gamg", "advisor_aggregation"});
  });
}

SolverClass infer_solver_class(const SolverConfig& config) {
  if (config.krylov_method == "richardson" &&
      is_one_of(config.preconditioner, {"lu", "cholesky", "redundant"}))
    return SolverClass::direct;
  const bool is_multilevel = config.has_node([](const SolverConfig& node) {
    return is_one_of(node.get_preconditioner_name(),
                     {"gamg", "hypre", "boomeramg", "ml", "mg", "advisor_grid",
                      "advisor_aggregation", "advisor_ams", "advisor_p_multigrid", "fieldsplit"});
  });
  return is_multilevel ? SolverClass::amg : SolverClass::iterative;
}

}  // namespace solver_advisor::config
