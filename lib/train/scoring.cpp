#include "train/scoring.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <ranges>
#include <set>
#include <string_view>
#include <utility>

#include "base/statistics.hpp"

#include "train/sequence_cost.hpp"

namespace solver_advisor::train {
namespace {

using dataset::AttemptStatus;
using dataset::System;
using dataset::SystemPointers;

double compute_status_rate(const SystemPointers& systems, const Selections& selections,
                           AttemptStatus status) {
  double match_count = 0;
  for (const auto& [system, candidate_index] :
       std::views::zip(systems, selections.candidate_indices))
    match_count += system->get_status(candidate_index) == status ? 1 : 0;
  return match_count / static_cast<double>(systems.size());
}

double compute_sequence_slowdown(const SystemPointers& systems, const Selections& selections) {
  const std::vector<Sequence> sequences = find_sequences(systems);
  if (std::ranges::none_of(sequences,
                           [](const Sequence& sequence) { return sequence.solve_count > 1; }))
    return base::kUnknown;
  std::vector<double> log_slowdowns;
  log_slowdowns.reserve(sequences.size());
  for (const Sequence& sequence : sequences)
    log_slowdowns.push_back(
        std::log(sequence.compute_slowdown(systems, selections.candidate_indices)));
  return std::exp(base::compute_mean(log_slowdowns));
}

}  // namespace

std::vector<double> compute_slowdowns(const SystemPointers& systems, const Selections& selections,
                                      bool includes_advice_time) {
  std::vector<double> slowdowns;
  slowdowns.reserve(systems.size());
  for (const auto& [system, candidate_index] :
       std::views::zip(systems, selections.candidate_indices)) {
    slowdowns.push_back(system->compute_slowdown(
        candidate_index, includes_advice_time ? system->advice_seconds : 0));
  }
  return slowdowns;
}

Score compute_score(const SystemPointers& systems, const Selections& selections,
                    bool includes_advice_time) {
  std::vector<double> errors;
  std::vector<double> log_slowdowns;
  for (const double slowdown : compute_slowdowns(systems, selections, includes_advice_time)) {
    errors.push_back(slowdown - 1);
    log_slowdowns.push_back(std::log(slowdown));
  }
  Score score{.selector_name = selections.selector_name,
              .mean_error = base::compute_mean(errors),
              .geometric_mean_slowdown = std::exp(base::compute_mean(log_slowdowns)),
              .failure_rate = compute_status_rate(systems, selections, AttemptStatus::failed),
              .stopped_rate = compute_status_rate(systems, selections, AttemptStatus::stopped),
              .untimed_rate = compute_status_rate(systems, selections, AttemptStatus::untimed),
              .sequence_slowdown = compute_sequence_slowdown(systems, selections)};
  std::ranges::transform(kErrorQuantiles, score.error_quantiles.begin(),
                         [&](double level) { return base::compute_quantile(errors, level); });
  return score;
}

double compute_median_repeat_error(const SystemPointers& systems) {
  std::vector<double> repeat_errors;
  for (const System* system : systems) {
    if (!std::isnan(system->repeat_error)) repeat_errors.push_back(system->repeat_error);
  }
  return base::compute_median(repeat_errors);
}

GroupScores score_group(std::string group_name, const SystemPointers& systems,
                        const std::vector<Selections>& selectors) {
  std::set<std::string_view> families;
  for (const System* system : systems) families.insert(system->family);
  GroupScores group{std::move(group_name), systems.size(), families.size(),
                    compute_median_repeat_error(systems)};
  for (const Selections& selections : selectors)
    group.scores.push_back(compute_score(systems, selections));
  return group;
}

GroupScores score_selections(const dataset::Dataset& dataset,
                             const std::vector<Selections>& selectors) {
  return score_group("all", dataset::get_system_pointers(dataset.systems), selectors);
}

std::vector<ProfilePoint> compute_performance_profile(std::vector<double> slowdowns) {
  std::ranges::sort(slowdowns);
  std::vector<ProfilePoint> profile{{1, 0}};
  for (const double slowdown : slowdowns) {
    if (slowdown >= advise::kSlowdownCap) break;
    const double percentage = profile.back().system_percentage;
    profile.push_back({slowdown, percentage});
    profile.push_back({slowdown, percentage + 100 / static_cast<double>(slowdowns.size())});
  }
  profile.push_back({advise::kSlowdownCap, profile.back().system_percentage});
  return profile;
}

std::vector<std::size_t> list_most_frequent_oracles(const dataset::Dataset& dataset,
                                                    std::size_t max_count) {
  std::vector<std::size_t> oracle_counts(dataset.catalogue.size());
  for (const System& system : dataset.systems) ++oracle_counts[system.oracle_index];
  std::vector<std::size_t> indices;
  for (const auto& [index, count] : std::views::enumerate(oracle_counts)) {
    if (count > 0) indices.push_back(index);
  }
  std::ranges::stable_sort(indices, std::greater(),
                           [&](std::size_t index) { return oracle_counts[index]; });
  indices.resize(std::min(max_count, indices.size()));
  return indices;
}

}  // namespace solver_advisor::train
