#include "solve/reuse_policy.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "base/format.hpp"
#include "config/variants.hpp"

namespace solver_advisor::solve {
namespace {

// Finite differences cause this much drift in a Jacobian that is constant in exact arithmetic.
constexpr double kNegligibleDrift = 1e-6;
// The relative growth of the iteration count for each unit of drift.
constexpr double kDriftSensitivity = 2;
constexpr int kMaxBackoffSolveCount = 32;
// A trial may use this fraction of the iteration limit. The replaced candidate must need less, so
// that it can still solve the system after the trial has failed.
constexpr double kMaxTrialLimitFraction = 0.25;
// A smaller gain does not justify a change of the method.
constexpr double kMinSpeedup = 1.05;

// Returns the measured cost of a ranking together with the coarse estimates of all candidates.
double estimate_ranking_seconds(const CandidateCostTable& costs) {
  return 2e-4 + 13 * costs.estimate_product_seconds();
}

}  // namespace

void ReusePolicy::add_cost(double seconds) {
  total_seconds_ += seconds;
  trial_policy_.add_cost(seconds);
}

void ReusePolicy::begin_solve(const SystemChanges& changes) {
  replaced_id_.clear();
  if (!changes.has_new_values || solve_count_ == 0) return;
  // A new pattern requires a full setup, even if the row norms have barely changed.
  const double drift = changes.has_new_pattern ? 1 : changes.drift;
  window_.change_count += 1;
  window_.drift += drift;
  reuse_.drift += drift;
}

void ReusePolicy::record_setup(std::size_t index) {
  if (!replaced_id_.empty()) trial_policy_.begin_trial();
  add_cost(costs_.estimate_cost(index).setup_seconds);
  window_ = {};
  reuse_ = {};
  iterations_per_digit_ = iterations_per_digit_at_reranking_ = 0;
  iterations_per_digit_at_setup_ = interpolation_excess_seconds_ = 0;
  remaining_backoff_count_ = 0;
  backoff_solve_count_ = 1;
}

void ReusePolicy::record_numeric_setup(std::size_t index) {
  const double seconds = costs_.estimate_cost(index).numeric_setup_seconds;
  add_cost(seconds);
  window_.seconds += seconds;
  reuse_ = {};
}

// Returns the iteration count with a new preconditioner.
double ReusePolicy::estimate_baseline_iterations(const RevisedEstimate& estimate,
                                                 double digits) const {
  return estimate.is_direct() || iterations_per_digit_ == 0
             ? estimate.estimate_iteration_count(digits)
             : std::max(1.0, iterations_per_digit_ * digits);
}

void ReusePolicy::record_run(std::size_t index, double iteration_count, double digits,
                             bool is_stale) {
  const RevisedEstimate estimate = costs_.estimate_cost(index);
  const double seconds = iteration_count * estimate.iteration_seconds;
  add_cost(seconds);
  window_.seconds += seconds;
  window_.digits += digits;
  if (is_stale) {
    const double baseline_count = std::ceil(estimate_baseline_iterations(estimate, digits));
    reuse_.latest_excess_seconds =
        std::max(0.0, iteration_count - baseline_count) * estimate.iteration_seconds;
    reuse_.excess_seconds += reuse_.latest_excess_seconds;
    reuse_.solve_count += 1;
  } else if (digits > kMinDigits) {
    iterations_per_digit_ = iteration_count / digits;
    iteration_count_ = iteration_count;
    if (iterations_per_digit_at_reranking_ == 0)
      iterations_per_digit_at_reranking_ = iterations_per_digit_;
    if (iterations_per_digit_at_setup_ == 0) iterations_per_digit_at_setup_ = iterations_per_digit_;
  }
  if (iterations_per_digit_at_setup_ > 0) {
    interpolation_excess_seconds_ =
        std::max(0.0, interpolation_excess_seconds_ +
                          (iterations_per_digit_ - iterations_per_digit_at_setup_) * digits *
                              estimate.iteration_seconds);
  }
}

void ReusePolicy::record_reuse_failure() {
  if (reuse_.solve_count > 1) return;
  remaining_backoff_count_ = backoff_solve_count_;
  backoff_solve_count_ = std::min(2 * backoff_solve_count_, kMaxBackoffSolveCount);
}

void ReusePolicy::end_solve(std::size_t index, bool is_stale) {
  if (!replaced_id_.empty() && trial_policy_.is_active()) trial_policy_.record_solution();
  solve_count_ += 1;
  window_.solve_count += 1;
  if (!is_stale || reuse_.solve_count != 1) return;
  if (reuse_.excess_seconds > costs_.estimate_cost(index).numeric_setup_seconds) {
    record_reuse_failure();
  } else {
    backoff_solve_count_ = 1;
  }
}

// The mean cost per solve over the lifetime of a preconditioner is minimal if the preconditioner is
// rebuilt as soon as one more solve would cost more than that mean.
bool ReusePolicy::should_set_up_numeric(std::size_t index) {
  const RevisedEstimate estimate = costs_.estimate_cost(index);
  if (remaining_backoff_count_ > 0) {
    remaining_backoff_count_ -= 1;
    return true;
  }
  // Without drift, extra iterations are due to the right-hand side, which a setup cannot change.
  if (reuse_.drift < kNegligibleDrift * reuse_.solve_count &&
      reuse_.latest_excess_seconds < estimate.numeric_setup_seconds)
    return false;
  // The smoother of a grid has a copy of the entries, so the drift predicts its loss.
  if (estimate.family == Family::grid &&
      kDriftSensitivity * reuse_.drift * iteration_count_ * estimate.iteration_seconds >
          estimate.numeric_setup_seconds)
    return true;
  return estimate.family == Family::relaxation ||
         reuse_.latest_excess_seconds * (reuse_.solve_count + 1) >
             estimate.numeric_setup_seconds + reuse_.excess_seconds;
}

bool ReusePolicy::should_abort_stale_run(std::size_t index, const Progress& progress) {
  const RevisedEstimate estimate = costs_.estimate_cost(index);
  const double baseline_count = estimate_baseline_iterations(estimate, progress.get_total_digits());
  if (progress.get_iteration_count() <= baseline_count) return false;
  // The mean rate of the whole run is used, so that a plateau near the target causes no abort.
  const double remaining_digits = progress.get_remaining_digits();
  const double achieved_digits = progress.get_total_digits() - remaining_digits;
  const double remaining_count =
      progress.get_iteration_count() * remaining_digits / std::max(achieved_digits, 1e-9);
  const double break_even_count = estimate.numeric_setup_seconds / estimate.iteration_seconds +
                                  estimate_baseline_iterations(estimate, remaining_digits) +
                                  baseline_count / 4;
  return remaining_count > std::min(progress.remaining_iteration_limit / 2, break_even_count);
}

// A rebuild that does not help resets the reference rate, so the loss is at most doubled.
bool ReusePolicy::should_rebuild_interpolation(std::size_t index) {
  const RevisedEstimate estimate = costs_.estimate_cost(index);
  return config::keeps_interpolation(costs_.get_ranking()->get_config(index)) &&
         interpolation_excess_seconds_ >
             std::max(0.0, estimate.setup_seconds - estimate.numeric_setup_seconds);
}

bool ReusePolicy::has_degraded_since_setup(const Progress& progress) const {
  constexpr double kMaxIterationRatio = 4;
  return iterations_per_digit_at_setup_ > 0 &&
         progress.get_iteration_count() > kMaxIterationRatio * iterations_per_digit_at_setup_ *
                                              std::max(1.0, progress.get_total_digits());
}

bool ReusePolicy::should_abort_trial(std::size_t index, const Progress& progress) {
  const double count = progress.get_iteration_count();
  return !replaced_id_.empty() &&
         (count > kMaxTrialLimitFraction * max_iteration_count_ ||
          trial_policy_.should_abort(count * costs_.estimate_cost(index).iteration_seconds));
}

std::optional<std::size_t> ReusePolicy::abandon_trial() {
  if (replaced_id_.empty()) return std::nullopt;
  if (const std::optional<std::size_t> index = costs_.find_index(trial_id_)) {
    if (!trial_policy_.is_active()) {
      trial_policy_.begin_trial();
      add_cost(costs_.estimate_cost(*index).setup_seconds);
    }
    costs_.get_observed_cost(*index).record_failure();
  }
  trial_policy_.end_trial();
  return costs_.find_index(std::exchange(replaced_id_, {}));
}

bool ReusePolicy::is_reranking_due() const {
  // The interval doubles between these multiples of the cost of a ranking.
  constexpr double kMinIntervalRatio = 20;
  constexpr double kMaxIntervalRatio = 200;
  if (trial_policy_.is_active()) return true;
  const double ranking_seconds = estimate_ranking_seconds(costs_);
  const bool have_iterations_doubled =
      iterations_per_digit_ > 2 * iterations_per_digit_at_reranking_;
  const double interval_seconds =
      std::clamp(have_iterations_doubled ? 0 : total_seconds_at_reranking_,
                 kMinIntervalRatio * ranking_seconds, kMaxIntervalRatio * ranking_seconds);
  return window_.solve_count > 1 && total_seconds_ - total_seconds_at_reranking_ > interval_seconds;
}

// Returns the time per solve at the best reuse interval. Each iteration with a stale factorisation
// gains -log10(drift) digits; other preconditioners need more iterations in proportion to drift.
double ReusePolicy::estimate_amortised_seconds(const RevisedEstimate& estimate) const {
  constexpr double kMaxDrift = 0.5;
  const double baseline_count = estimate.estimate_iteration_count(mean_digits_);
  const double setup_seconds = change_rate_ * estimate.numeric_setup_seconds;
  double min_seconds = setup_seconds + baseline_count * estimate.iteration_seconds;
  if (!allows_reuse_) return min_seconds;
  for (const double interval : {4.0, 16.0, 64.0}) {
    const double drift = std::clamp(mean_drift_ * interval, kNegligibleDrift, kMaxDrift);
    const double stale_count = estimate.is_direct()
                                   ? 1 + mean_digits_ / -std::log10(drift)
                                   : baseline_count * (1 + kDriftSensitivity * drift);
    if (drift < kMaxDrift) {
      min_seconds = std::min(min_seconds,
                             setup_seconds / interval + stale_count * estimate.iteration_seconds);
    }
  }
  return min_seconds;
}

void ReusePolicy::close_window(std::size_t index) {
  total_seconds_at_reranking_ = total_seconds_;
  iterations_per_digit_at_reranking_ = iterations_per_digit_;
  summarise_window(index);
  if (is_learning_) {
    // Older solves are forgotten, because the problem changes.
    constexpr double kMaxTimedSolveCount = 25;
    double& count = costs_.get_observed_cost(index).timed_solve_count;
    count = std::min(count + window_.solve_count, kMaxTimedSolveCount);
  }
  trial_policy_.end_trial();
  window_ = {};
}

void ReusePolicy::summarise_window(std::size_t index) {
  if (window_.solve_count == 0) return;
  RevisedEstimate estimate = costs_.estimate_cost(index);
  if (!estimate.is_direct() && iterations_per_digit_ > 0)
    iteration_ratio_ = iterations_per_digit_ / estimate.iterations_per_digit;
  if (window_.solve_count > 1) {
    // The change before the first solve of the window may not have been counted.
    change_rate_ = std::min(1.0, window_.change_count / (window_.solve_count - 1));
    mean_drift_ = window_.drift / std::max(1.0, window_.change_count);
  }
  if (window_.solve_count > 1 || std::max(solve_count_, expected_solve_count_) <= 1)
    mean_digits_ = std::max(kMinDigits, window_.digits / window_.solve_count);
  const double estimated_seconds = estimate_amortised_seconds(estimate);
  if (iterations_per_digit_ > 0) estimate.iterations_per_digit = iterations_per_digit_;
  // A single solve after a setup measures only the convergence rate.
  double observed_seconds = estimate_amortised_seconds(estimate);
  if (window_.solve_count > 1) {
    window_cost_ratio_ = window_.seconds / window_.solve_count / observed_seconds;
    observed_seconds *= window_cost_ratio_;
  } else if (trial_policy_.is_active()) {
    // A trial has a new preconditioner, but reuse would degrade it like the replaced one.
    observed_seconds *= std::clamp(window_cost_ratio_, 1.0, 1.5);
  }
  costs_.get_observed_cost(index).observed_cost_ratio = observed_seconds / estimated_seconds;
}

void ReusePolicy::restore_sequence(const SequenceRecord& record) {
  expected_solve_count_ = record.solve_count;
  change_rate_ = record.change_rate;
  mean_drift_ = record.mean_drift;
  mean_digits_ = record.mean_digits;
}

SequenceRecord ReusePolicy::summarise_sequence(std::size_t index) {
  summarise_window(index);
  // A sequence that has only begun must not erase the length of the earlier one.
  return {std::max(solve_count_, expected_solve_count_ / 2), change_rate_, mean_drift_,
          mean_digits_};
}

// Only observed costs are compared, because the ranking is the better judge of the others.
std::optional<Decision> ReusePolicy::select_observed_start(std::size_t current_index) {
  if (expected_solve_count_ == 0) return std::nullopt;
  const auto estimate_total_seconds = [&](std::size_t other) {
    if (std::isnan(costs_.get_observed_cost(other).observed_cost_ratio)) return base::kUnknown;
    return costs_.estimate_cost(other).setup_seconds +
           expected_solve_count_ * estimate_max_solve_seconds(other, current_index);
  };
  const double default_seconds = estimate_total_seconds(current_index);
  std::size_t best_index = current_index;
  double min_seconds = default_seconds / kMinSpeedup;
  for (std::size_t other = 0; other < costs_.size(); ++other) {
    const double seconds = estimate_total_seconds(other);
    if (seconds < min_seconds && costs_.get_observed_cost(other).failure_count == 0 &&
        costs_.is_eligible(other)) {
      best_index = other;
      min_seconds = seconds;
    }
  }
  if (best_index == current_index) return std::nullopt;
  return Decision{Action::set_up, best_index,
                  base::format("earlier solves of this problem give a speedup of {:.1f} over {}",
                               default_seconds / min_seconds, costs_.get_id(current_index))};
}

// The next reranking reverts a wrong replacement, so the risk factor of the ranking is not applied.
TimeDistribution ReusePolicy::estimate_solve_time(std::size_t index, std::size_t current_index) {
  // These are the errors of an estimate relative to the current candidate's time.
  constexpr double kVariantDeviation = 0.25;
  constexpr double kModelDeviation = 0.45;
  RevisedEstimate estimate = costs_.estimate_cost(index);
  const ObservedCost& observed = costs_.get_observed_cost(index);
  if (!std::isnan(observed.observed_cost_ratio)) {
    return TimeDistribution::from_measurements(
        observed.observed_cost_ratio * estimate_amortised_seconds(estimate),
        observed.timed_solve_count);
  }
  const advise::Ranking& ranking = *costs_.get_ranking();
  if (index != current_index &&
      ranking.get_base_position(index) == ranking.get_base_position(current_index)) {
    return {estimate_solve_time(current_index, current_index).median_seconds *
                estimate_amortised_seconds(costs_.get_model_estimate(index)) /
                estimate_amortised_seconds(costs_.get_model_estimate(current_index)),
            kVariantDeviation};
  }
  if (estimate.is_direct()) {
    // All factorisations age alike, so one that was reused less than expected represents the rest.
    double max_ratio = 1;
    for (std::size_t other = 0; other < costs_.size(); ++other) {
      if (costs_.get_model_estimate(other).is_direct())
        max_ratio = std::fmax(max_ratio, costs_.get_observed_cost(other).observed_cost_ratio);
    }
    return {
        max_ratio * (1 + 3 * estimate.breakdown_probability) * estimate_amortised_seconds(estimate),
        kModelDeviation};
  }
  const double sensitivity = estimate.family == Family::grid ? kGridSensitivity : 0.7;
  estimate.iterations_per_digit *=
      estimate.family == costs_.estimate_cost(current_index).family || iteration_ratio_ < 1
          ? iteration_ratio_
          : std::pow(iteration_ratio_, sensitivity);
  return {(1 + 3 * estimate.breakdown_probability) * estimate_amortised_seconds(estimate),
          kModelDeviation};
}

// A measured time gets a margin for its noise, so that one fast solve causes no replacement.
double ReusePolicy::estimate_max_solve_seconds(std::size_t index, std::size_t current_index) {
  const ObservedCost& observed = costs_.get_observed_cost(index);
  const bool is_observed = !std::isnan(observed.observed_cost_ratio);
  // Only a trial may select a variant for the first time.
  if (!is_observed && index != current_index && costs_.is_variant(index)) return base::kInfinity;
  const TimeDistribution distribution = estimate_solve_time(index, current_index);
  if (is_observed)
    return distribution.compute_upper_bound(std::isnan(observed.iteration_seconds) ? 0 : 1);
  // Noise must not favour an estimate over a measurement. A trial can still find a smaller gain.
  const bool competes_with_measurement =
      index != current_index &&
      !std::isnan(costs_.get_observed_cost(current_index).iteration_seconds);
  return distribution.compute_upper_bound(competes_with_measurement ? 0.5 : 0);
}

// As many solves are assumed to follow as have been done, unless the expected sequence is longer.
double ReusePolicy::estimate_future_solve_count() const {
  return std::max(solve_count_, expected_solve_count_ - solve_count_);
}

std::optional<Decision> ReusePolicy::select_replacement(std::size_t current_index) {
  const double current_seconds = estimate_max_solve_seconds(current_index, current_index);
  std::size_t best_index = current_index;
  double min_seconds = current_seconds / kMinSpeedup;
  for (std::size_t other = 0; other < costs_.size(); ++other) {
    if (other == current_index || !costs_.is_eligible(other) ||
        costs_.get_observed_cost(other).failure_count > 0)
      continue;
    const double seconds =
        estimate_max_solve_seconds(other, current_index) +
        costs_.estimate_cost(other).setup_seconds / estimate_future_solve_count();
    if (seconds < min_seconds) {
      best_index = other;
      min_seconds = seconds;
    }
  }
  if (best_index == current_index) return std::nullopt;
  return Decision{Action::set_up, best_index,
                  base::format("estimated speedup of {:.1f} over {} for the following solves",
                               current_seconds / min_seconds, costs_.get_id(current_index))};
}

// A trial is one solve with another candidate, or with a variant of the current one.
std::optional<Decision> ReusePolicy::select_trial(std::size_t current_index) {
  if (!is_learning_ ||
      std::max(2.0, iteration_count_) > kMaxTrialLimitFraction * max_iteration_count_)
    return std::nullopt;
  const advise::Ranking& ranking = *costs_.get_ranking();
  const RevisedEstimate current = costs_.estimate_cost(current_index);
  for (const std::string& id :
       config::list_neighbour_ids(ranking.get_config(ranking.get_base_position(current_index)),
                                  costs_.get_id(current_index), iteration_count_))
    static_cast<void>(costs_.find_index(id));
  std::vector<TrialOption> options;
  for (std::size_t other = 0; other < costs_.size(); ++other) {
    if (other != current_index && costs_.get_observed_cost(other).failure_count == 0 &&
        costs_.is_eligible(other))
      options.emplace_back(other, estimate_solve_time(other, current_index),
                           costs_.estimate_cost(other).setup_seconds);
  }
  const double solve_seconds = estimate_solve_time(current_index, current_index).median_seconds;
  const std::optional<std::size_t> trial_index = trial_policy_.plan_trial(
      options,
      {.solve_seconds = solve_seconds,
       .revert_seconds = current.setup_seconds + estimate_ranking_seconds(costs_),
       // A sequence that the cache knows is assumed to run once more.
       .future_solve_count = estimate_future_solve_count() + expected_solve_count_,
       .sequence_seconds =
           total_seconds_ + std::max(0.0, expected_solve_count_ - solve_count_) * solve_seconds});
  if (!trial_index) return std::nullopt;
  replaced_id_ = costs_.get_id(current_index);
  trial_id_ = costs_.get_id(*trial_index);
  return Decision{Action::set_up, *trial_index, "trial to measure its solve time"};
}

}  // namespace solver_advisor::solve
