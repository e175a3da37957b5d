#include "config/petsc_options.hpp"

#include <algorithm>
#include <ranges>

#include "base/text.hpp"
#include "config/name_list.hpp"

namespace solver_advisor::config {
namespace {

bool starts_with_one_of(std::string_view name, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes,
                             [&](std::string_view prefix) { return name.starts_with(prefix); });
}

// Returns the prefix of the child to which the option `name` belongs, or an empty string if it
// belongs to the node itself.
std::string_view get_child_prefix(std::string_view name) {
  if (starts_with_one_of(name, {"pc_", "mat_"})) return "";
  // PCKSP gives its inner solver the prefix "ksp_".
  if (name.starts_with("ksp_"))
    return starts_with_one_of(name, {"ksp_ksp_", "ksp_pc_"}) && name != "ksp_pc_side" ? "ksp_" : "";
  for (std::size_t length = 1; length < name.size(); ++length) {
    if (name[length - 1] == '_' &&
        starts_with_one_of(name.substr(length),
                           {"ksp_", "pc_", "mat_", "sub_", "mg_", "redundant_", "fieldsplit_"}))
      return name.substr(0, length);
  }
  return "";
}

// PETSc ignores letter case. BoomerAMG's parameters keep theirs, because some are documented with
// capitals, such as "P_max".
std::string normalise_name(std::string_view name) {
  constexpr std::string_view kBoomerAmg = "pc_hypre_boomeramg_";
  std::string lower_case = base::to_lower_case(name);
  const std::size_t position = lower_case.find(kBoomerAmg);
  if (position == std::string::npos) return lower_case;
  lower_case.resize(position + kBoomerAmg.size());
  return lower_case.append(name.substr(lower_case.size()));
}

void insert_option(std::string_view name, std::string_view value, SolverConfig& node) {
  if (const std::string_view child_prefix = get_child_prefix(name); !child_prefix.empty()) {
    const std::string prefix = std::string(node.prefix).append(child_prefix);
    const auto found = std::ranges::find(node.children, prefix, &SolverConfig::prefix);
    insert_option(name.substr(child_prefix.size()), value,
                  found != node.children.end()
                      ? *found
                      : node.children.emplace_back(SolverConfig{.prefix = prefix}));
  } else if (name == "ksp_type") {
    node.krylov_method = base::to_lower_case(value);
  } else if (name == "pc_type") {
    node.preconditioner = base::to_lower_case(value);
  } else if (name == "pc_factor_mat_solver_type") {
    node.set_parameter(name, base::to_lower_case(value));
  } else {
    node.set_parameter(name, value);
  }
}

// Calls visit(node, name, value) in printing order.
template <class Visitor>
void for_each_option(const SolverConfig& node, const Visitor& visit) {
  const auto visit_component = [&](bool is_krylov, const std::string& type) {
    if (!type.empty()) visit(node, is_krylov ? "ksp_type" : "pc_type", type);
    for (const auto& [name, value] : node.parameters) {
      if (name.starts_with("ksp_") == is_krylov) visit(node, name, value);
    }
  };
  visit_component(true, node.krylov_method);
  visit_component(false, node.preconditioner);
  for (const SolverConfig& child : node.children) for_each_option(child, visit);
}

}  // namespace

bool is_option_name(std::string_view word) {
  return word.size() > 1 && word[0] == '-' &&
         ((word[1] >= 'a' && word[1] <= 'z') || (word[1] >= 'A' && word[1] <= 'Z'));
}

SolverConfig parse_petsc_options(std::string_view options) {
  SolverConfig config;
  const std::vector<std::string> words = base::split_string(options);
  for (std::size_t index = 0; index < words.size(); ++index) {
    if (!is_option_name(words[index])) continue;
    const bool has_value = index + 1 < words.size() && !is_option_name(words[index + 1]);
    insert_option(normalise_name(std::string_view(words[index]).substr(1)),
                  has_value ? std::string_view(words[index + 1]) : "", config);
  }
  config.solver_class = infer_solver_class(config);
  return config;
}

std::string to_petsc_options(const SolverConfig& config, std::string_view prefix) {
  std::string options;
  for_each_option(config,
                  [&](const SolverConfig& node, std::string_view name, std::string_view value) {
                    options.append(options.empty() ? "-" : " -");
                    // PETSc reads KLU's options before it gives the factor a prefix.
                    if (!name.starts_with("mat_klu_")) options.append(prefix);
                    options.append(node.prefix).append(name);
                    if (!value.empty()) options.append(" ").append(value);
                  });
  return options;
}

std::vector<Parameter> list_tuning_parameters(const SolverConfig& config) {
  std::vector<Parameter> parameters;
  for_each_option(
      config, [&](const SolverConfig& node, std::string_view name, std::string_view value) {
        if (&node != &config || !is_one_of(name, {"ksp_type", "pc_type", "pc_hypre_type"}))
          parameters.emplace_back(std::string(node.prefix).append(name), std::string(value));
      });
  return parameters;
}

}  // namespace solver_advisor::config
