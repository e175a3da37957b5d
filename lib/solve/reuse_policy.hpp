#pragma once

#include <optional>
#include <string>

#include "solve/candidate_costs.hpp"
#include "solve/convergence_rate.hpp"
#include "solve/decision.hpp"
#include "solve/system_changes.hpp"
#include "solve/trial_policy.hpp"

namespace solver_advisor::solve {

// Decides, across a sequence of solves, when to repeat the numeric setup, when to rank the
// candidates again, and when to change the method. `index` is that of the current candidate. A
// preconditioner is stale if it was built for earlier values of the matrix.
class ReusePolicy {
 public:
  explicit ReusePolicy(CandidateCostTable& costs) : costs_(costs) {}

  void set_reuse(bool allows_reuse) { allows_reuse_ = allows_reuse; }
  [[nodiscard]] bool allows_reuse() const { return allows_reuse_; }
  // With learning, costs are wall-clock times, and a fraction of the total may be spent on trials.
  void set_learning(bool is_learning) { is_learning_ = is_learning; }
  [[nodiscard]] bool is_learning() const { return is_learning_; }
  void set_max_iteration_count(double count) { max_iteration_count_ = count; }
  void set_trial_fraction(double fraction) { trial_policy_.set_budget_fraction(fraction); }

  void begin_solve(const SystemChanges& changes);
  void record_setup(std::size_t index);
  void record_numeric_setup(std::size_t index);
  void record_run(std::size_t index, double iteration_count, double digits, bool is_stale);
  void record_reuse_failure();
  void end_solve(std::size_t index, bool is_stale);

  // Each call during a backoff counts as one solve of that backoff.
  [[nodiscard]] bool should_set_up_numeric(std::size_t index);
  // Returns whether a run with a stale preconditioner would finish earlier after a numeric setup.
  [[nodiscard]] bool should_abort_stale_run(std::size_t index, const Progress& progress);
  // Returns whether numeric setups have kept an interpolation for too long.
  [[nodiscard]] bool should_rebuild_interpolation(std::size_t index);
  // Returns whether a run needs several times the iterations that it did after the full setup.
  [[nodiscard]] bool has_degraded_since_setup(const Progress& progress) const;

  // Returns whether the current solve is a trial that has become too expensive.
  [[nodiscard]] bool should_abort_trial(std::size_t index, const Progress& progress);
  // If the current solve is a trial, records its failure and returns the candidate that it
  // replaced.
  [[nodiscard]] std::optional<std::size_t> abandon_trial();

  // Returns whether the solves have amortised a new ranking, or their iteration count has doubled.
  [[nodiscard]] bool is_reranking_due() const;
  // Summarises the solves since the last call. Call it before the ranking changes.
  void close_window(std::size_t index);
  // Returns the setup of a candidate that should replace the current one, if there is one.
  [[nodiscard]] std::optional<Decision> select_replacement(std::size_t current_index);
  // Returns the setup of a trial, if learning is enabled and one is worth its overhead.
  [[nodiscard]] std::optional<Decision> select_trial(std::size_t current_index);

  // Continues from an earlier solver of the same problem, whose length is then expected again.
  void restore_sequence(const SequenceRecord& record);
  // Also updates the observed cost of the candidate.
  [[nodiscard]] SequenceRecord summarise_sequence(std::size_t index);
  // Returns the setup of a candidate that earlier solvers have found cheaper than `current_index`.
  [[nodiscard]] std::optional<Decision> select_observed_start(std::size_t current_index);

 private:
  // These are sums over the solves since the last reranking or full setup.
  struct WindowStatistics {
    double solve_count = 0;
    double change_count = 0;
    double drift = 0;
    double digits = 0;
    double seconds = 0;
  };
  // These cover the solves since the last setup of either kind.
  struct ReuseStatistics {
    double solve_count = 0;
    double drift = 0;
    // The excess is the time of the iterations beyond those of a new preconditioner.
    double excess_seconds = 0;
    double latest_excess_seconds = 0;
  };

  void add_cost(double seconds);
  void summarise_window(std::size_t index);
  [[nodiscard]] double estimate_baseline_iterations(const RevisedEstimate& estimate,
                                                    double digits) const;
  [[nodiscard]] double estimate_amortised_seconds(const RevisedEstimate& estimate) const;
  [[nodiscard]] TimeDistribution estimate_solve_time(std::size_t index, std::size_t current_index);
  [[nodiscard]] double estimate_max_solve_seconds(std::size_t index, std::size_t current_index);
  [[nodiscard]] double estimate_future_solve_count() const;

  CandidateCostTable& costs_;
  bool allows_reuse_ = true;
  bool is_learning_ = false;
  double solve_count_ = 0;
  // This is 0 without a restored sequence.
  double expected_solve_count_ = 0;
  double total_seconds_ = 0;
  double total_seconds_at_reranking_ = 0;
  WindowStatistics window_;
  // These three are means over the last closed window.
  double change_rate_ = 0;
  double mean_drift_ = 0;
  double mean_digits_ = 1;
  // These three are observed with a new preconditioner; 0 means unobserved.
  double iteration_count_ = 0;
  double iterations_per_digit_ = 0;
  double iterations_per_digit_at_reranking_ = 0;
  // This is the observed iteration count divided by its estimate.
  double iteration_ratio_ = 1;
  ReuseStatistics reuse_;
  // Exponential backoff: a failed reuse disables reuse for `backoff_solve_count_` solves and
  // doubles that count.
  int backoff_solve_count_ = 1;
  int remaining_backoff_count_ = 0;
  // The convergence rate after the last full setup, and the time that later solves have lost
  // against it although they had a numeric setup.
  double iterations_per_digit_at_setup_ = 0;
  double interpolation_excess_seconds_ = 0;
  TrialPolicy trial_policy_;
  // The candidate that the current solve replaces on trial, or an empty string.
  std::string replaced_id_;
  std::string trial_id_;
  double max_iteration_count_ = base::kInfinity;
  // The cost of the last window of several solves, divided by what its convergence rate implies.
  double window_cost_ratio_ = 1;
};

}  // namespace solver_advisor::solve
