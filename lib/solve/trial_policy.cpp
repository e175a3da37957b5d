#include "solve/trial_policy.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace solver_advisor::solve {
namespace {

// Timing noise and the right-hand side change the cost of a single solve by about this fraction.
constexpr double kSolveDeviation = 0.15;
// A smaller gain is within the timing noise.
constexpr double kMinTrialSpeedup = 1.05;
// The budget must hold a trial that is slower than its estimate by this many deviations.
constexpr double kBudgetDeviationCount = 1.5;

double compute_normal_probability(double value) {
  return std::erfc(-value / std::numbers::sqrt2) / 2;
}

}  // namespace

TimeDistribution TimeDistribution::from_measurements(double mean_seconds, double solve_count) {
  return {mean_seconds, kSolveDeviation / std::sqrt(std::max(1.0, solve_count))};
}

double TimeDistribution::compute_upper_bound(double deviation_count) const {
  return median_seconds * std::exp(deviation_count * deviation);
}

double TimeDistribution::compute_expected_improvement(double threshold_seconds) const {
  const double score = std::log(threshold_seconds / median_seconds) / deviation;
  return threshold_seconds * compute_normal_probability(score) -
         compute_upper_bound(deviation / 2) * compute_normal_probability(score - deviation);
}

std::optional<std::size_t> TrialPolicy::plan_trial(std::span<const TrialOption> options,
                                                   const TrialContext& context) {
  const double available_seconds = budget_fraction_ * context.sequence_seconds - spent_seconds_;
  const double overhead_seconds = context.revert_seconds - context.solve_seconds;
  const TrialOption* best = nullptr;
  double max_gain_ratio = 1;
  for (const TrialOption& option : options) {
    const TimeDistribution& distribution = option.distribution;
    const double trial_seconds = option.setup_seconds + distribution.median_seconds;
    if (overhead_seconds +
            trial_seconds * std::exp(kBudgetDeviationCount * distribution.deviation) >
        available_seconds)
      continue;
    const double gain_seconds =
        context.future_solve_count *
        distribution.compute_expected_improvement(context.solve_seconds / kMinTrialSpeedup);
    const double gain_ratio =
        gain_seconds / std::max(overhead_seconds + trial_seconds, context.revert_seconds);
    if (gain_ratio > max_gain_ratio) {
      best = &option;
      max_gain_ratio = gain_ratio;
    }
  }
  if (best == nullptr) return std::nullopt;
  // A difficult right-hand side does not explain a larger slowdown.
  constexpr double kMaxSlowdown = 3;
  // An aborted trial leaves the whole solve to the replaced candidate.
  max_run_seconds_ =
      std::min(kMaxSlowdown * context.solve_seconds,
               std::max(best->distribution.compute_upper_bound(kBudgetDeviationCount),
                        available_seconds - context.revert_seconds - best->setup_seconds));
  planned_context_ = context;
  return best->index;
}

void TrialPolicy::begin_trial() {
  spent_seconds_ += planned_context_.revert_seconds;
  is_active_ = true;
}

}  // namespace solver_advisor::solve
