#include "train/recommendation.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "train/scoring.hpp"

namespace solver_advisor::train {

Recommendation recommend_strategy(const dataset::Dataset& dataset, const Comparison& comparison) {
  const dataset::SystemPointers systems = dataset::get_system_pointers(dataset.systems);
  // std::fmax ignores the NaN of a dataset without repeated runs.
  const double tie_margin = std::fmax(kMinTieMargin, compute_median_repeat_error(systems));

  std::map<Strategy, double> mean_slowdowns;
  const auto add_strategy = [&](Strategy strategy, const Selections& selections) {
    const Score score = compute_score(systems, selections);
    if (strategy != Strategy::fixed_candidate || score.failure_rate == 0)
      mean_slowdowns[strategy] = score.get_mean_slowdown();
  };
  if (comparison.shipped_model) add_strategy(Strategy::shipped_model, *comparison.shipped_model);
  add_strategy(Strategy::fixed_candidate, comparison.best_single_candidate);
  if (comparison.custom_model) add_strategy(Strategy::custom_model, *comparison.custom_model);
  // No strategy has a score if an application's own solvers all fail somewhere, and the custom
  // model could not be cross-validated. That model is then the only option.
  if (mean_slowdowns.empty()) return {Strategy::custom_model, tie_margin};

  const double min_slowdown = std::ranges::min(mean_slowdowns | std::views::values);
  const auto [strategy, slowdown] = *std::ranges::find_if(mean_slowdowns, [&](const auto& entry) {
    return entry.second <= min_slowdown * (1 + tie_margin);
  });
  return {strategy, tie_margin, slowdown > min_slowdown};
}

}  // namespace solver_advisor::train
