#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "solve/decision_log.hpp"
#include "solve/fallback_policy.hpp"
#include "solve/reuse_policy.hpp"

namespace solver_advisor::solve {

// All ranks must agree on these conditions at the start of a solve.
struct StartConditions {
  bool is_reranking_due = false;
  // This is true if the current candidate cannot solve the transposed system.
  bool is_candidate_unsupported = false;
};

// A pinned configuration runs alone, without a ranking or a fallback. The backend builds it for the
// index kApplicationMethod.
struct PinnedConfig {
  std::string id;
  bool is_direct = false;
};

// Decides what AdaptiveSolver sets up and runs. decide_fallback() handles every failed attempt.
//
// The policy is a deterministic state machine over the estimates in `costs` and the observations
// that it is given. It runs no solver, does not communicate, and reads neither the clock nor the
// available memory: DecisionCoordinator and SetupExecutor do that. Where a needs_ranking_*()
// function returns true, the caller must supply a new ranking before it asks for the decision.
// `digits` is the residual reduction that is still required, in decimal digits.
class SolvePolicy {
 public:
  explicit SolvePolicy(CandidateCostTable& costs) : costs_(costs) {}

  void set_reuse(bool allows_reuse) { reuse_policy_.set_reuse(allows_reuse); }
  void set_learning(bool is_learning) { reuse_policy_.set_learning(is_learning); }
  void set_max_iteration_count(double count) { reuse_policy_.set_max_iteration_count(count); }
  void set_trial_fraction(double fraction) { reuse_policy_.set_trial_fraction(fraction); }
  void pin_config(PinnedConfig config) { pinned_ = std::move(config); }
  void set_replay_log(ReplayLog log) { replay_log_ = std::move(log); }

  // The following functions report events to the policy.

  void begin_solve(std::int64_t solve_number, const SystemChanges& changes);
  void end_solve(bool is_solved);
  // After begin_ranking() and begin_setup(), there is no current candidate until the matching
  // end_*() call, so that nothing is reused after an exception.
  void begin_ranking();
  // A null `ranking` means that there is no advice, and `no_advice_reason` then explains why.
  void end_ranking(std::shared_ptr<advise::Ranking> ranking, double digits,
                   std::string no_advice_reason);
  void begin_setup() { index_.reset(); }
  void end_setup(const Decision& decision, bool has_succeeded, double seconds);
  void record_release() { index_.reset(); }
  void record_run(double iteration_count, double digits, double seconds);
  void record_memory_skip(std::size_t index);
  // Reports whether new matrix values meet the requirements of the current candidate.
  void record_applicability(bool is_applicable) { is_inapplicable_ = !is_applicable; }
  // For a singular matrix, this limits the solve to two more setups, both of iterative candidates.
  void exclude_factorisations();

  // The following functions exchange observations with a TuningCache.

  // Returns whether a solve has ended since the last clear_observations().
  [[nodiscard]] bool has_observations() const { return has_observations_; }
  void clear_observations();
  // This requires a ranking.
  void restore_record(const ProblemRecord& record);
  // This requires uses_candidate().
  [[nodiscard]] ProblemRecord make_record();

  // The following functions select the first attempt of a solve.

  [[nodiscard]] bool starts_without_ranking() const;
  [[nodiscard]] Decision decide_unranked_start(const std::optional<std::string>& no_advice_reason);
  // These two require uses_candidate(). Their results can differ between ranks.
  [[nodiscard]] bool is_reranking_due() const;
  [[nodiscard]] bool is_candidate_supported() { return costs_.is_supported(*index_); }
  void record_start_conditions(const StartConditions& conditions);
  [[nodiscard]] bool needs_ranking_to_start() const;
  [[nodiscard]] Decision decide_start(double digits);

  // The following functions end an attempt and select the next one.

  // Returns a reason to skip a setup whose symbolic analysis has made an alternative cheaper.
  [[nodiscard]] std::optional<std::string> find_slow_setup_reason(std::size_t index, double digits);
  // The result is the same on all ranks, unlike that of find_abort_reason().
  [[nodiscard]] bool is_abort_check_due(const Progress& progress) const;
  [[nodiscard]] std::optional<std::string> find_abort_reason(const Progress& progress);
  [[nodiscard]] bool needs_ranking_after(const AttemptFailure& failure) const;
  [[nodiscard]] Decision decide_fallback(const AttemptFailure& failure, double digits);

  // The following functions take the decisions from a replay log.

  [[nodiscard]] bool is_replaying() const { return is_replaying_; }
  [[nodiscard]] std::optional<std::string> find_replay_abort_reason(std::int64_t iteration) const;
  [[nodiscard]] std::optional<LogEntry> pop_replay_entry() { return replay_log_.pop_decision(); }
  [[nodiscard]] bool needs_ranking_to_replay(const LogEntry& entry) const;
  // Throws if the candidate of `entry` is not in the ranking.
  [[nodiscard]] Decision decide_replay(const LogEntry& entry) const;

  // The following functions return the state.

  // Returns the index of the method that is set up, if there is one.
  [[nodiscard]] std::optional<std::size_t> get_index() const { return index_; }
  [[nodiscard]] std::string_view get_candidate_id(std::size_t index) const;
  // These two identify a variant across ranks, where its index can differ.
  [[nodiscard]] bool is_variant(std::size_t index) const {
    return index != kApplicationMethod && costs_.is_variant(index);
  }
  [[nodiscard]] std::size_t get_candidate_index(std::string_view id) {
    return costs_.find_index(id).value();
  }
  [[nodiscard]] bool uses_candidate() const { return index_ && *index_ != kApplicationMethod; }
  [[nodiscard]] bool uses_application_method() const {
    return index_ == kApplicationMethod && !pinned_;
  }
  [[nodiscard]] bool is_direct();
  // Returns whether `decision` leads to a factorisation of the current matrix.
  [[nodiscard]] bool is_exact_solve(const Decision& decision);
  // A log replays exactly only with the initial guesses that it was written with.
  [[nodiscard]] bool allows_projection() const { return replay_log_.allows_projection(); }
  // Returns the cost of an iteration in operator products, as the model estimates it.
  [[nodiscard]] double estimate_iteration_products();
  // Returns whether the preconditioner was built for earlier values of the matrix.
  [[nodiscard]] bool is_stale() const { return is_stale_; }
  // Returns whether the matrix violates the requirements of the retained preconditioner's method.
  [[nodiscard]] bool is_inapplicable() const { return is_inapplicable_; }
  [[nodiscard]] bool is_learning() const { return reuse_policy_.is_learning(); }
  [[nodiscard]] int get_setup_count() const { return setup_count_; }
  [[nodiscard]] bool has_skipped_for_memory() const { return has_skipped_for_memory_; }

 private:
  [[nodiscard]] Decision select_first(double digits);
  [[nodiscard]] Decision decide_reuse();
  [[nodiscard]] Decision repeat_replacement();
  [[nodiscard]] bool has_application_method_failed(const AttemptFailure& failure) const;
  [[nodiscard]] Decision replace_application_method(const AttemptFailure& failure, double digits);
  [[nodiscard]] std::optional<std::size_t> find_replay_index(const LogEntry& entry) const;
  [[nodiscard]] std::string explain_missing_advice() const;

  CandidateCostTable& costs_;
  FallbackPolicy fallback_policy_{costs_};
  ReusePolicy reuse_policy_{costs_};
  ReplayLog replay_log_;
  std::optional<PinnedConfig> pinned_;

  // These members persist across solves.
  std::optional<std::size_t> index_;
  std::optional<std::size_t> index_before_ranking_;
  std::string no_advice_reason_;
  bool has_observations_ = false;
  bool is_ranking_stale_ = true;
  bool is_stale_ = false;
  // This is true if the pattern has changed since the last setup.
  bool has_new_pattern_ = false;
  bool is_inapplicable_ = false;
  // This is true if a numeric setup has kept the interpolation of earlier matrix values.
  bool has_old_interpolation_ = false;

  // These members describe the current solve.
  SystemChanges changes_;
  StartConditions start_conditions_;
  // The candidate that a replacement has displaced, until the next setup.
  std::optional<std::size_t> replaced_index_;
  bool is_replaying_ = false;
  bool has_skipped_for_memory_ = false;
  bool has_aborted_application_method_ = false;
  int setup_count_ = 0;
};

}  // namespace solver_advisor::solve
