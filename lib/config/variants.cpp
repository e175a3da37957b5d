#include "config/variants.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/format.hpp"
#include "base/text.hpp"
#include "config/block_generator.hpp"
#include "config/grid_generator.hpp"
#include "config/name_list.hpp"

namespace solver_advisor::config {
namespace {

struct Step {
  std::string label;
  std::vector<Parameter> parameters;
};

struct TunableParameter {
  std::string_view name;
  // The parameter belongs to the first node for which this returns true.
  bool (*matches_node)(const SolverConfig& node);
  std::vector<Step> steps;
  // The step of a node that does not set the option.
  int default_step;
  // The effect of one step up.
  CostFactors step_factors;
  // The parameter has no effect on shorter solves.
  double min_iteration_count = 0;
};

// Each element is the index of a step of one TunableParameter, or kAbsent.
using StepIndices = std::vector<int>;
constexpr int kAbsent = -1;

std::vector<Step> make_steps(const std::string& option, std::string_view values) {
  std::vector<Step> steps;
  for (const std::string& value : base::split_string(values))
    steps.push_back({value, {{option, value}}});
  return steps;
}

bool is_grid_node(const SolverConfig& node) { return node.preconditioner == kGridMultigrid; }

// AIR has its own cycle and smoothers.
bool is_boomeramg_node(const SolverConfig& node) {
  return node.preconditioner == "hypre" &&
         is_one_of(node.get_preconditioner_name(), {"hypre", "boomeramg"}) &&
         node.find_parameter("pc_hypre_boomeramg_restriction_type") == nullptr;
}

const std::vector<TunableParameter>& get_tunable_parameters() {
  const auto make_smoother_step = [](const char* label, const char* down, const char* up) {
    return Step{
        label,
        {{"pc_hypre_boomeramg_relax_type_down", down}, {"pc_hypre_boomeramg_relax_type_up", up}}};
  };
  static const std::vector<TunableParameter> parameters{
      {"sweeps", is_grid_node, make_steps("pc_advisor_grid_sweeps", "1 2 3"), 0,
       CostFactors{.iteration_time = 1.5, .iteration_count = 0.72}},
      {"cycle", is_grid_node, make_steps("pc_advisor_grid_cycle", "v w"), 0,
       CostFactors{.iteration_time = 1.35, .iteration_count = 0.8}},
      {"threshold", is_boomeramg_node,
       make_steps("pc_hypre_boomeramg_strong_threshold", "0.1 0.25 0.5 0.6 0.8"), 1, CostFactors{}},
      {"aggressive", is_boomeramg_node, make_steps("pc_hypre_boomeramg_agg_nl", "0 1 2"), 0,
       CostFactors{0.75, 0.68, 1.5, 0.7}},
      {"smoother", is_boomeramg_node,
       std::vector{make_smoother_step("forward", "SOR/Jacobi", "backward-SOR/Jacobi"),
                   make_smoother_step("symmetric", "symmetric-SOR/Jacobi", "symmetric-SOR/Jacobi")},
       1, CostFactors{.iteration_time = 1.4, .iteration_count = 0.78}},
      {"amg-cycle", is_boomeramg_node, make_steps("pc_hypre_boomeramg_cycle_type", "v w"), 0,
       CostFactors{.iteration_time = 1.6, .iteration_count = 0.75}},
      {"gamg-threshold", [](const SolverConfig& node) { return node.preconditioner == "gamg"; },
       make_steps("pc_gamg_threshold", "-1 0.01 0.02 0.05"), 0, CostFactors{1.3, 1.15, 0.85, 1.3}},
      {"aggregation-threshold",
       [](const SolverConfig& node) { return node.preconditioner == kAggregationPreconditioner; },
       make_steps("pc_aggregation_threshold", "0.03 0.06 0.1"), 1,
       CostFactors{1.3, 1.15, 0.85, 1.3}},
      {"fill",
       [](const SolverConfig& node) {
         return is_one_of(node.preconditioner, {"ilu", "icc"}) &&
                node.get_factor_value("mat_solver_type").empty();
       },
       make_steps("pc_factor_levels", "0 1 2 3"), 0, CostFactors{2.5, 1.35, 0.7, 2}},
      {"omega", [](const SolverConfig& node) { return node.preconditioner == "sor"; },
       make_steps("pc_sor_omega", "1 1.3 1.6 1.8"), 0, CostFactors{.iteration_count = 0.95}},
      {"restart",
       [](const SolverConfig& node) {
         return node.prefix.empty() && is_one_of(node.krylov_method, {"gmres", "fgmres"});
       },
       make_steps("ksp_gmres_restart", "15 30 60 100"), 1,
       CostFactors{.iteration_time = 1.15, .iteration_count = 0.87, .memory = 1.5}, 20},
  };
  return parameters;
}

template <class Config>
Config* find_tunable_node(Config& node, const TunableParameter& parameter) {
  if (parameter.matches_node(node)) return &node;
  for (Config& child : node.children) {
    if (Config* const found = find_tunable_node(child, parameter)) return found;
  }
  return nullptr;
}

int find_step(const SolverConfig& config, const TunableParameter& parameter) {
  const SolverConfig* const node = find_tunable_node(config, parameter);
  if (node == nullptr || config.solver_class == SolverClass::direct) return kAbsent;
  const Parameter* const value = node->find_parameter(parameter.steps[0].parameters[0].name);
  if (value == nullptr) return parameter.default_step;
  const auto step = std::ranges::find(parameter.steps, *value,
                                      [](const Step& other) { return other.parameters[0]; });
  return step == parameter.steps.end() ? kAbsent : static_cast<int>(step - parameter.steps.begin());
}

StepIndices find_steps(const SolverConfig& config) {
  StepIndices indices;
  for (const TunableParameter& parameter : get_tunable_parameters())
    indices.push_back(find_step(config, parameter));
  return indices;
}

std::string format_setting(const TunableParameter& parameter, int step) {
  return base::format(":{}={}", parameter.name, parameter.steps[step].label);
}

std::string format_variant_id(const SolverConfig& base, const StepIndices& indices) {
  std::string id = base.id;
  for (const auto [parameter, base_step, step] :
       std::views::zip(get_tunable_parameters(), find_steps(base), indices)) {
    if (step != base_step) id += format_setting(parameter, step);
  }
  return id;
}

// Ignores the settings in `id` that do not apply to `base`.
StepIndices parse_steps(const SolverConfig& base, std::string_view id) {
  const std::string terminated_id = std::string(id) + ':';
  StepIndices indices = find_steps(base);
  for (auto [parameter, index] : std::views::zip(get_tunable_parameters(), indices)) {
    for (int step = 0; index != kAbsent && step < std::ssize(parameter.steps); ++step) {
      if (terminated_id.contains(format_setting(parameter, step) + ':')) index = step;
    }
  }
  return indices;
}

}  // namespace

std::string_view get_base_id(std::string_view id) {
  return id.contains('=') ? id.substr(0, id.rfind(':', id.find('='))) : id;
}

std::optional<Variant> make_variant(const SolverConfig& base, std::string_view id) {
  const StepIndices indices = parse_steps(base, id);
  if (id == base.id || format_variant_id(base, indices) != id) return std::nullopt;
  Variant variant{base};
  variant.config.id = id;
  for (const auto [parameter, base_step, step] :
       std::views::zip(get_tunable_parameters(), find_steps(base), indices)) {
    if (step == base_step) continue;
    for (const auto& [name, value] : parameter.steps[step].parameters)
      find_tunable_node(variant.config, parameter)->set_parameter(name, value);
    for (const auto factor : {&CostFactors::setup_time, &CostFactors::iteration_time,
                              &CostFactors::iteration_count, &CostFactors::memory})
      variant.factors.*factor *= std::pow(parameter.step_factors.*factor, step - base_step);
  }
  return variant;
}

std::vector<std::string> list_neighbour_ids(const SolverConfig& base, std::string_view id,
                                            double iteration_count) {
  const StepIndices indices = parse_steps(base, id);
  std::vector<std::string> ids;
  for (const auto [position, parameter] : std::views::enumerate(get_tunable_parameters())) {
    if (indices[position] == kAbsent || iteration_count < parameter.min_iteration_count) continue;
    for (const int step : {indices[position] - 1, indices[position] + 1}) {
      if (step < 0 || step >= std::ssize(parameter.steps)) continue;
      StepIndices neighbour = indices;
      neighbour[position] = step;
      ids.push_back(format_variant_id(base, neighbour));
    }
  }
  return ids;
}

}  // namespace solver_advisor::config
