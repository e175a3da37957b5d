#include "solve/solve_policy.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "solve/convergence_rate.hpp"

namespace solver_advisor::solve {
namespace {

// This many setups in one solve suffice to try every preconditioner family.
constexpr int kMaxSetupCount = 10;
// The application's method stagnates if, after kMinStagnationCount iterations, it would need
// kStagnationRatio times the remaining iteration limit.
constexpr double kMinStagnationCount = 1000;
constexpr double kStagnationRatio = 10;

constexpr const char* kReplayReason = "replayed from the log";

}  // namespace

std::string_view SolvePolicy::get_candidate_id(std::size_t index) const {
  if (index != kApplicationMethod) return costs_.get_id(index);
  return pinned_ ? std::string_view(pinned_->id) : kApplicationMethodId;
}

bool SolvePolicy::is_direct() {
  return pinned_ ? pinned_->is_direct
                 : uses_candidate() && costs_.estimate_cost(*index_).is_direct();
}

bool SolvePolicy::is_exact_solve(const Decision& decision) {
  if (decision.action == Action::reuse && is_stale_) return false;
  return decision.index == kApplicationMethod ? pinned_ && pinned_->is_direct
                                              : costs_.estimate_cost(decision.index).is_direct();
}

double SolvePolicy::estimate_iteration_products() {
  // This is typical of an incomplete factorisation.
  constexpr double kDefaultProductCount = 3;
  if (!uses_candidate()) return kDefaultProductCount;
  return costs_.get_model_estimate(*index_).iteration_seconds / costs_.estimate_product_seconds();
}

void SolvePolicy::clear_observations() {
  costs_.clear_observations();
  has_observations_ = false;
}

void SolvePolicy::restore_record(const ProblemRecord& record) {
  costs_.restore_observations(record);
  reuse_policy_.restore_sequence(record.sequence);
}

ProblemRecord SolvePolicy::make_record() {
  ProblemRecord record{
      .signature = ProblemSignature::from_features(costs_.get_ranking()->get_features()),
      .sequence = reuse_policy_.summarise_sequence(*index_),
      .choice = std::string(costs_.get_id(*index_))};
  costs_.export_observations(record);
  return record;
}

void SolvePolicy::begin_solve(std::int64_t solve_number, const SystemChanges& changes) {
  if (changes.is_transposed != changes_.is_transposed) costs_.clear_support_cache();
  if (changes.has_new_pattern) costs_.mark_analysis_stale();
  if (!index_) costs_.clear_memory_limit();
  changes_ = changes;
  if (pinned_) changes_.prefers_application_method = false;
  has_skipped_for_memory_ = has_aborted_application_method_ = false;
  is_stale_ |= changes.has_new_values;
  has_new_pattern_ |= changes.has_new_pattern;
  is_ranking_stale_ |= changes.has_new_values;
  is_replaying_ = replay_log_.begin_solve(solve_number);
  setup_count_ = 0;
  replaced_index_.reset();
  fallback_policy_.begin_solve(changes.has_separate_operator);
}

void SolvePolicy::end_solve(bool is_solved) {
  if (!uses_candidate()) return;
  has_observations_ = true;
  if (is_solved) fallback_policy_.record_success(*index_);
  reuse_policy_.end_solve(*index_, is_stale_);
}

void SolvePolicy::begin_ranking() {
  is_ranking_stale_ = false;
  replaced_index_.reset();
  index_before_ranking_ = std::exchange(index_, std::nullopt);
}

void SolvePolicy::end_ranking(std::shared_ptr<advise::Ranking> ranking, double digits,
                              std::string no_advice_reason) {
  const std::string id(index_before_ranking_ ? get_candidate_id(*index_before_ranking_) : "");
  const bool keeps_application_method = index_before_ranking_ == kApplicationMethod &&
                                        (!ranking || changes_.prefers_application_method);
  costs_.set_ranking(std::move(ranking), digits);
  no_advice_reason_ = std::move(no_advice_reason);
  index_ = keeps_application_method ? kApplicationMethod : costs_.find_index(id);
}

void SolvePolicy::end_setup(const Decision& decision, bool has_succeeded, double seconds) {
  const bool is_full_setup = decision.action == Action::set_up;
  index_ = decision.index;
  replaced_index_.reset();
  is_stale_ = has_new_pattern_ = is_inapplicable_ = false;
  setup_count_ += is_full_setup ? 1 : 0;
  has_old_interpolation_ = !is_full_setup && uses_candidate() &&
                           config::keeps_interpolation(costs_.get_ranking()->get_config(*index_));
  if (!uses_candidate() || !has_succeeded) return;
  if (is_learning()) {
    costs_.record_seconds(
        *index_,
        is_full_setup ? &ObservedCost::setup_seconds : &ObservedCost::numeric_setup_seconds,
        seconds);
  }
  if (is_full_setup) {
    reuse_policy_.record_setup(*index_);
  } else {
    reuse_policy_.record_numeric_setup(*index_);
  }
}

void SolvePolicy::record_run(double iteration_count, double digits, double seconds) {
  if (!uses_candidate() || iteration_count == 0) return;
  if (is_learning())
    costs_.record_seconds(*index_, &ObservedCost::iteration_seconds, seconds / iteration_count);
  reuse_policy_.record_run(*index_, iteration_count, digits, is_stale_);
}

void SolvePolicy::record_memory_skip(std::size_t index) {
  costs_.mark_too_large(index);
  has_skipped_for_memory_ = true;
}

void SolvePolicy::exclude_factorisations() {
  fallback_policy_.exclude_family(Family::direct);
  setup_count_ = std::max(setup_count_, kMaxSetupCount - 2);
}

bool SolvePolicy::starts_without_ranking() const {
  return pinned_ || (changes_.prefers_application_method && (!uses_candidate() || is_stale_));
}

Decision SolvePolicy::decide_unranked_start(const std::optional<std::string>& no_advice_reason) {
  if (index_ == kApplicationMethod) return decide_reuse();
  if (pinned_) return {Action::set_up, kApplicationMethod, "the configuration is pinned"};
  return {Action::set_up, kApplicationMethod,
          "no advice: " + no_advice_reason.value_or("the application chose the preconditioner")};
}

bool SolvePolicy::is_reranking_due() const {
  return !changes_.keeps_setup && reuse_policy_.is_reranking_due();
}

void SolvePolicy::record_start_conditions(const StartConditions& conditions) {
  start_conditions_ = conditions;
  if (conditions.is_reranking_due) reuse_policy_.close_window(*index_);
}

bool SolvePolicy::needs_ranking_to_start() const {
  // A candidate can crash on a matrix that violates its requirements.
  const bool must_check_requirements =
      (has_new_pattern_ || (is_inapplicable_ && !is_replaying_)) && !changes_.keeps_setup;
  return is_ranking_stale_ && (start_conditions_.is_reranking_due || must_check_requirements ||
                               start_conditions_.is_candidate_unsupported || !uses_candidate());
}

Decision SolvePolicy::decide_start(double digits) {
  reuse_policy_.begin_solve(changes_);
  if (!index_ || start_conditions_.is_candidate_unsupported) return select_first(digits);
  if (start_conditions_.is_reranking_due) {
    if (std::optional<Decision> replacement = reuse_policy_.select_replacement(*index_)) {
      replaced_index_ = index_;
      return std::move(*replacement);
    }
    if (std::optional<Decision> trial = reuse_policy_.select_trial(*index_))
      return std::move(*trial);
  }
  return decide_reuse();
}

std::string SolvePolicy::explain_missing_advice() const {
  if (costs_.get_ranking() != nullptr)
    return "no advice: no ranked candidate is supported and fits in memory";
  return "no advice: " + no_advice_reason_;
}

Decision SolvePolicy::select_first(double digits) {
  std::optional<Decision> first = fallback_policy_.select_first(digits);
  if (!first) return {Action::set_up, kApplicationMethod, explain_missing_advice()};
  return reuse_policy_.select_observed_start(first->index).value_or(std::move(*first));
}

Decision SolvePolicy::decide_reuse() {
  const std::size_t index = *index_;
  if (is_stale_ && changes_.keeps_setup)
    return {Action::reuse, index, "the application requests preconditioner reuse"};
  if (has_new_pattern_) return {Action::set_up, index, "the sparsity pattern has changed"};
  if (!is_stale_) return {Action::reuse, index, "the matrix is unchanged"};
  if (!uses_candidate()) return {Action::refresh, index, "matrix values have changed"};
  if (reuse_policy_.allows_reuse() && !reuse_policy_.should_set_up_numeric(index)) {
    return {Action::reuse, index,
            "matrix values have changed; reuse is estimated to cost less than a numeric setup"};
  }
  if (reuse_policy_.should_rebuild_interpolation(index))
    return {Action::set_up, index, "matrix values have changed; the interpolation is outdated"};
  return {Action::refresh, index,
          reuse_policy_.allows_reuse()
              ? "matrix values have changed; a numeric setup is estimated to cost less than reuse"
              : "matrix values have changed; reuse is disabled"};
}

// A symbolic analysis has changed the estimates, but the choice is still one for the sequence.
Decision SolvePolicy::repeat_replacement() {
  return reuse_policy_.select_replacement(*replaced_index_)
      .value_or(Decision{Action::set_up, *replaced_index_, "no replacement is cheaper"});
}

std::optional<std::string> SolvePolicy::find_slow_setup_reason(std::size_t index, double digits) {
  const RevisedEstimate estimate = costs_.estimate_cost(index);
  if (!estimate.is_revised) return std::nullopt;
  const bool has_cheaper_alternative =
      replaced_index_ ? repeat_replacement().index != index
                      : fallback_policy_.has_cheaper_alternative(index, digits);
  if (!has_cheaper_alternative) return std::nullopt;
  return base::format("the symbolic analysis predicts a setup time of {:.2g} s",
                      estimate.setup_seconds);
}

bool SolvePolicy::is_abort_check_due(const Progress& progress) const {
  // Each check costs a broadcast, so there are only four for each doubling of the iteration count.
  const auto count = static_cast<std::uint64_t>(progress.get_iteration_count());
  const bool is_abortable =
      uses_candidate() || (changes_.prefers_application_method && !has_aborted_application_method_);
  return count >= 2 && is_checkpoint(count) && is_abortable && setup_count_ < kMaxSetupCount;
}

std::optional<std::string> SolvePolicy::find_abort_reason(const Progress& progress) {
  const double count = progress.get_iteration_count();
  const double limit = progress.remaining_iteration_limit;
  if (!uses_candidate()) {
    if (count >= kMinStagnationCount && progress.extrapolate_history() > kStagnationRatio * limit)
      return "the residual stagnates with the application's preconditioner";
  } else if (!is_stale_) {
    if (reuse_policy_.should_abort_trial(*index_, progress)) return "the trial is too slow";
    if (has_old_interpolation_ && reuse_policy_.has_degraded_since_setup(progress))
      return "convergence with the kept interpolation is too slow";
    return fallback_policy_.find_abort_reason(*index_, progress);
  } else if (changes_.keeps_setup) {
    if (count > limit / 4 && progress.extrapolate_history() > limit)
      return "the reused preconditioner would exceed the iteration limit";
  } else if (reuse_policy_.should_abort_stale_run(*index_, progress)) {
    return "convergence with the reused preconditioner is too slow";
  }
  return std::nullopt;
}

// A breakdown with a stale preconditioner does not count: a numeric setup is tried first.
bool SolvePolicy::has_application_method_failed(const AttemptFailure& failure) const {
  return changes_.prefers_application_method && index_ == kApplicationMethod &&
         (!is_stale_ || failure.was_aborted);
}

bool SolvePolicy::needs_ranking_after(const AttemptFailure& failure) const {
  if (!is_ranking_stale_ || pinned_) return false;
  if (has_application_method_failed(failure)) return failure.was_aborted;
  const bool must_check_requirements =
      (has_new_pattern_ || is_inapplicable_) && !changes_.prefers_application_method;
  const bool can_rebuild = index_ && is_stale_;
  return must_check_requirements || !can_rebuild;
}

Decision SolvePolicy::decide_fallback(const AttemptFailure& failure, double digits) {
  if (has_application_method_failed(failure)) return replace_application_method(failure, digits);
  if (index_ && is_stale_) {
    reuse_policy_.record_reuse_failure();
    return {has_new_pattern_ ? Action::set_up : Action::refresh, *index_, failure.reason};
  }
  // The displaced candidate may itself have been skipped for its memory.
  if (replaced_index_ && costs_.is_eligible(*replaced_index_)) return repeat_replacement();
  replaced_index_.reset();
  if (const std::optional<std::size_t> replaced_index = reuse_policy_.abandon_trial())
    return {Action::set_up, *replaced_index, failure.reason};
  if (uses_candidate() && has_old_interpolation_) return {Action::set_up, *index_, failure.reason};
  if (costs_.get_ranking() == nullptr && !index_) {
    return {Action::set_up, kApplicationMethod,
            base::format("{}; {}", failure.reason, explain_missing_advice())};
  }
  if (uses_candidate() && failure.was_aborted) fallback_policy_.record_abort(*index_);
  if (uses_candidate() && !failure.was_aborted) fallback_policy_.record_breakdown(*index_);
  if (setup_count_ < kMaxSetupCount && index_ != kApplicationMethod) {
    if (const std::optional<std::size_t> fallback = fallback_policy_.select_fallback(digits))
      return {Action::set_up, *fallback, failure.reason};
  }
  return {Action::stop, kApplicationMethod, failure.reason};
}

// The application's method is replaced only after stagnation, and only if a candidate is eligible.
Decision SolvePolicy::replace_application_method(const AttemptFailure& failure, double digits) {
  if (!failure.was_aborted) return {Action::stop, kApplicationMethod, failure.reason};
  has_aborted_application_method_ = true;
  if (const std::optional<std::size_t> fallback = fallback_policy_.select_fallback(digits))
    return {Action::set_up, *fallback, failure.reason};
  return {Action::refine, kApplicationMethod,
          base::format("{}; {}", failure.reason, explain_missing_advice())};
}

std::optional<std::string> SolvePolicy::find_replay_abort_reason(std::int64_t iteration) const {
  if (replay_log_.should_abort_at(iteration)) return kReplayReason;
  return std::nullopt;
}

std::optional<std::size_t> SolvePolicy::find_replay_index(const LogEntry& entry) const {
  if (entry.candidate == base::to_lower_case(get_candidate_id(kApplicationMethod)))
    return kApplicationMethod;
  return costs_.find_index(entry.candidate);
}

bool SolvePolicy::needs_ranking_to_replay(const LogEntry& entry) const {
  return is_ranking_stale_ && !pinned_ && !find_replay_index(entry);
}

Decision SolvePolicy::decide_replay(const LogEntry& entry) const {
  const std::optional<std::size_t> index = find_replay_index(entry);
  if (!index) {
    base::throw_error(base::ErrorCode::invalid_file,
                      "the log names {} for solve {}, but that candidate does not apply to this "
                      "matrix. Replay the log with the input and the model that produced it.",
                      entry.candidate, entry.solve);
  }
  const bool is_set_up = index == index_ && !(has_new_pattern_ && !changes_.keeps_setup);
  return {is_set_up ? entry.action : Action::set_up, *index, kReplayReason};
}

}  // namespace solver_advisor::solve
