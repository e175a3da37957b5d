#include "train/evaluation.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <ranges>
#include <utility>

#include "base/error.hpp"
#include "ml/folds.hpp"
#include "train/cross_validation.hpp"
#include "train/selectors.hpp"
#include "train/training.hpp"

namespace solver_advisor::train {
namespace {

using dataset::Dataset;
using dataset::System;
using dataset::SystemPointers;
using features::Feature;

struct Group {
  std::string name;
  std::function<bool(const System&)> is_member;
};

// The systems of one group, and the selections for each of them.
struct GroupMembers {
  SystemPointers systems;
  std::vector<const SystemSelections*> selections;
};

// Derives the times in `scenario` from the measured setup and solve times. A stopped attempt stays
// stopped, so the result is pessimistic for candidates with an expensive setup.
System apply_scenario(System system, const Scenario& scenario,
                      const std::vector<config::CatalogueEntry>& catalogue) {
  for (auto&& [index, seconds] : std::views::enumerate(system.seconds)) {
    if (scenario.is_iterative_only && catalogue[index].solver_class == config::SolverClass::direct)
      seconds = base::kUnknown;
    if (system.was_solved_by(index) && scenario.right_hand_side_count > 1) {
      seconds += static_cast<double>(scenario.right_hand_side_count - 1) *
                 (seconds - system.attempts[index].costs[model::kSetup].value);
    }
  }
  system.update_oracle_index();
  return system;
}

void score_cost_estimates(const GroupMembers& members, GroupScores& group) {
  std::vector<double> log_time_errors;
  std::vector<double> log_memory_errors;
  std::vector<double> coverage_indicators;
  std::vector<double> memory_coverage_indicators;
  const double weight = 1 / static_cast<double>(members.systems.size());
  for (const auto& [system, selections] : std::views::zip(members.systems, members.selections)) {
    group.unfamiliar_fraction += selections->is_unfamiliar ? weight : 0;
    for (auto&& [stage, fraction] :
         std::views::zip(advise::kEarlyExitStages, group.stage_fractions))
      fraction += selections->last_stage >= stage ? weight : 0;
    const std::size_t index = selections->get_default_advice_index();
    const advise::CostEstimate& estimate = selections->cost_estimate;
    const double seconds = system->seconds[index];
    if (!std::isfinite(seconds * estimate.seconds)) continue;
    log_time_errors.push_back(std::abs(std::log(estimate.seconds / seconds)));
    coverage_indicators.push_back(
        estimate.low_seconds <= seconds && seconds <= estimate.high_seconds ? 1 : 0);
    const double bytes = system->attempts[index].costs[model::kMemory].value;
    if (!(bytes > 0)) continue;
    log_memory_errors.push_back(std::abs(std::log(estimate.memory_bytes / bytes)));
    memory_coverage_indicators.push_back(
        estimate.low_memory_bytes <= bytes && bytes <= estimate.high_memory_bytes ? 1 : 0);
  }
  group.seconds_error_factor = std::exp(base::compute_median(log_time_errors));
  group.memory_error_factor = std::exp(base::compute_median(log_memory_errors));
  group.interval_coverage = base::compute_mean(coverage_indicators);
  group.memory_interval_coverage = base::compute_mean(memory_coverage_indicators);
}

// Returns the selectors that apply to every member, in output order. The default advice is first.
std::vector<Selections> list_common_selectors(const GroupMembers& members, const Dataset& dataset) {
  std::map<std::string, std::vector<std::size_t>> indices_by_selector;
  for (const SystemSelections* selections : members.selections) {
    for (const auto& [name, index] : selections->by_selector)
      indices_by_selector[name].push_back(index);
  }
  std::vector<Selections> selectors;
  for (const std::string& name : members.selections.front()->by_selector | std::views::keys) {
    if (indices_by_selector[name].size() < members.systems.size()) continue;
    if (name == kPetscDefaultSelectorName)
      selectors.push_back(select_best_single_candidate(members.systems, dataset.catalogue));
    selectors.push_back({name, indices_by_selector[name]});
  }
  return selectors;
}

GroupScores score_members(const std::string& group_name, const GroupMembers& members,
                          const Dataset& dataset) {
  const std::vector<Selections> selectors = list_common_selectors(members, dataset);
  GroupScores group = score_group(group_name, members.systems, selectors);
  score_cost_estimates(members, group);
  Score with_advice_time =
      compute_score(members.systems, selectors.front(), /*includes_advice_time=*/true);
  with_advice_time.selector_name += ", its own cost included";
  group.scores.insert(group.scores.begin() + 1, with_advice_time);
  return group;
}

// Appends nothing if no serial system has a solution in the scenario.
void append_scenario_scores(std::size_t scenario_index, const Dataset& dataset,
                            const std::vector<SystemSelections>& held_out_selections,
                            std::vector<GroupScores>& results) {
  const Scenario& scenario = kScenarios[scenario_index];
  std::vector<System> systems;
  Selections with_scenario{kDefaultAdviceSelectorName};
  Selections without_scenario{"default advice, not told of it"};
  for (const auto& [measured, selections] : std::views::zip(dataset.systems, held_out_selections)) {
    System system = apply_scenario(measured, scenario, dataset.catalogue);
    if (system.get_rank_count() > 1 || !system.was_solved_by(system.oracle_index)) continue;
    // The repeat error was measured outside the scenario, possibly for another oracle.
    system.repeat_error = base::kUnknown;
    systems.push_back(std::move(system));
    with_scenario.candidate_indices.push_back(selections.by_scenario[scenario_index]);
    without_scenario.candidate_indices.push_back(selections.get_default_advice_index());
  }
  if (systems.empty()) return;
  const SystemPointers pointers = dataset::get_system_pointers(systems);
  results.push_back(score_group(scenario.name, pointers,
                                {with_scenario, without_scenario,
                                 select_best_single_candidate(pointers, dataset.catalogue)}));
}

bool is_captured(const System& system) {
  return system.generator == "petsc" || system.generator == "fenicsx";
}

std::vector<Group> list_matrix_groups(const EvaluationOptions& options) {
  const auto make_size_filter = [](double min_nonzero_count) {
    return [min_nonzero_count](const System& system) {
      return system.features[Feature::nonzeros] >= min_nonzero_count;
    };
  };
  if (const double limit = options.training_nonzero_limit; std::isfinite(limit)) {
    return {{"10 times the largest in training, or more", make_size_filter(10 * limit)},
            {"100 times the largest in training, or more", make_size_filter(100 * limit)}};
  }
  return {
      {"real, 1,000 rows or more", dataset::is_large_real_system},
      {"finite elements", dataset::is_finite_element},
      {"generated",
       [](const System& system) {
         return !system.generator.empty() && !dataset::is_finite_element(system) &&
                !is_captured(system);
       }},
      {"captured from PETSc and FEniCSx programs", is_captured},
      {"all", make_size_filter(0)},
      {"oracle over 0.1 s", [](const System& system) { return system.get_oracle_seconds() > 0.1; }},
      {"1 million nonzeros or more", make_size_filter(1e6)}};
}

// Restricts the matrix groups to serial solves, and adds one group of all parallel solves.
std::vector<Group> list_groups(const EvaluationOptions& options) {
  std::vector<Group> groups;
  for (const Group& group : list_matrix_groups(options)) {
    groups.emplace_back(group.name, [is_member = group.is_member](const System& system) {
      return system.get_rank_count() == 1 && is_member(system);
    });
  }
  groups.emplace_back("on several ranks",
                      [](const System& system) { return system.get_rank_count() > 1; });
  return groups;
}

// Runs all selectors on each system, with a model that was trained without the system's family.
std::vector<SystemSelections> run_held_out_selectors(const Dataset& dataset,
                                                     const EvaluationOptions& options) {
  const auto train_below_limit = [&](Dataset training_set) {
    std::erase_if(training_set.systems, [&](const System& system) {
      return !(system.features[Feature::nonzeros] < options.training_nonzero_limit);
    });
    if (training_set.systems.empty()) {
      base::throw_error(
          base::ErrorCode::invalid_argument,
          "a fold has no system below {} nonzeros to train on. Increase --train-below.",
          options.training_nonzero_limit);
    }
    return train_model(training_set, options.seed);
  };
  const advise::Request request = make_request(dataset);
  std::vector<SystemSelections> selections(dataset.systems.size());
  cross_validate(dataset, assign_folds(dataset.systems, options), train_below_limit,
                 [&](const advise::Advisor& advisor, std::size_t system_index) {
                   const System& system = dataset.systems[system_index];
                   selections[system_index] =
                       run_selectors(advisor, system, dataset.catalogue,
                                     make_request(system, request), options.run_ablation);
                 });
  return selections;
}

}  // namespace

std::vector<int> assign_folds(const std::vector<System>& systems,
                              const EvaluationOptions& options) {
  return ml::assign_folds(dataset::get_family_names(systems), options.fold_count, options.seed);
}

std::vector<GroupScores> cross_validate_by_family(const Dataset& dataset,
                                                  const EvaluationOptions& options) {
  if (!config::is_for_petsc(dataset.catalogue)) {
    base::throw_error(base::ErrorCode::invalid_file,
                      "the tables time an application's own solvers, but the baselines require "
                      "PETSc solvers. Evaluate with --own.");
  }
  const std::vector<SystemSelections> held_out_selections =
      run_held_out_selectors(dataset, options);
  std::vector<GroupScores> results;
  for (const Group& group : list_groups(options)) {
    GroupMembers members;
    for (const auto& [system, selections] : std::views::zip(dataset.systems, held_out_selections)) {
      if (!group.is_member(system)) continue;
      members.systems.push_back(&system);
      members.selections.push_back(&selections);
    }
    if (!members.systems.empty()) results.push_back(score_members(group.name, members, dataset));
  }
  for (std::size_t index = 0; options.run_ablation && index < kScenarios.size(); ++index)
    append_scenario_scores(index, dataset, held_out_selections, results);
  return results;
}

}  // namespace solver_advisor::train
