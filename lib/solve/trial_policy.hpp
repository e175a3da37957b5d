#pragma once

#include <cstddef>
#include <optional>
#include <span>

namespace solver_advisor::solve {

// A log-normal distribution for the time of one solve with a candidate.
struct TimeDistribution {
  double median_seconds;
  // The standard deviation of the logarithm.
  double deviation;

  // Returns the distribution after `solve_count` noisy measurements with this mean.
  [[nodiscard]] static TimeDistribution from_measurements(double mean_seconds, double solve_count);
  // Returns the time at `deviation_count` standard deviations above the median.
  [[nodiscard]] double compute_upper_bound(double deviation_count) const;
  // Returns the expectation of max(0, `threshold_seconds` - time).
  [[nodiscard]] double compute_expected_improvement(double threshold_seconds) const;
};

struct TrialOption {
  std::size_t index;
  TimeDistribution distribution;
  double setup_seconds;
};

// The situation in which a trial would replace the current candidate for one solve.
struct TrialContext {
  // The time of a solve with the current candidate, and the time to return to it.
  double solve_seconds;
  double revert_seconds;
  double future_solve_count;
  // The budget is a fraction of this time.
  double sequence_seconds;
};

// Selects trials by their expected improvement, within a budget for the time that they lose.
class TrialPolicy {
 public:
  static constexpr double kDefaultBudgetFraction = 0.05;

  void set_budget_fraction(double fraction) { budget_fraction_ = fraction; }

  // Plans the trial with the best ratio of expected gain to overhead, and returns its index.
  // Returns std::nullopt if no trial both fits the budget and is expected to repay its overhead.
  [[nodiscard]] std::optional<std::size_t> plan_trial(std::span<const TrialOption> options,
                                                      const TrialContext& context);
  // Only a trial that begins is charged, because an initial guess can end its solve earlier.
  void begin_trial();
  [[nodiscard]] bool is_active() const { return is_active_; }
  // Charges the active trial, if there is one.
  void add_cost(double seconds) { spent_seconds_ += is_active_ ? seconds : 0; }
  // Returns whether a run of this length is much slower than the replaced candidate, or exceeds the
  // budget.
  [[nodiscard]] bool should_abort(double run_seconds) const {
    return run_seconds > max_run_seconds_;
  }
  // Credits the solve that the replaced candidate no longer has to do.
  void record_solution() { spent_seconds_ -= planned_context_.solve_seconds; }
  void end_trial() { is_active_ = false; }

 private:
  double budget_fraction_ = kDefaultBudgetFraction;
  double spent_seconds_ = 0;
  TrialContext planned_context_{};
  double max_run_seconds_ = 0;
  bool is_active_ = false;
};

}  // namespace solver_advisor::solve
