#include "solve/decision_coordinator.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace solver_advisor::solve {

std::optional<std::string> synchronise_reason(const base::Communicator& communicator,
                                              std::optional<std::string> local_reason) {
  if (!communicator.broadcast_from_root(local_reason.has_value())) return std::nullopt;
  return std::move(local_reason).value_or("");
}

DecisionCoordinator::DecisionCoordinator(SolverBackend& backend, SolvePolicy& policy,
                                         advise::Request request)
    : backend_(backend), policy_(policy), request_(std::move(request)) {
  // SetupExecutor enforces the memory limit, and only for the candidates that are selected.
  request_.set_memory_limit(base::kInfinity);
  request_.set_verified();
  request_.set_spmv_costs(spmv::get_shipped_cost_parameters());
}

void DecisionCoordinator::update_ranking(double digits) {
  // A first solve that needs only one digit is not representative of the following solves.
  const double ranking_digits = std::clamp(digits, 2.0, 14.0);
  request_.set_ranking_tolerance(std::pow(10, -ranking_digits));
  policy_.begin_ranking();
  const RankingResult result = backend_.compute_ranking(request_);
  policy_.end_ranking(result.value_or(nullptr), ranking_digits, result.error_or(""));
  if (!cache_ || !result || policy_.has_observations()) return;
  if (const auto record =
          cache_->find_record(ProblemSignature::from_features((*result)->get_features())))
    policy_.restore_record(*record);
}

void DecisionCoordinator::end_solve(bool is_solved) {
  policy_.end_solve(is_solved);
  if (cache_ && is_solved && policy_.uses_candidate()) cache_->store_record(policy_.make_record());
}

// A replayed decision takes precedence. Every rank has read the log, so it needs no broadcast.
Decision DecisionCoordinator::finalise_decision(Decision local_decision, double digits) {
  if (const std::optional<LogEntry> entry = policy_.pop_replay_entry()) {
    if (policy_.needs_ranking_to_replay(*entry)) update_ranking(digits);
    return policy_.decide_replay(*entry);
  }
  if (communicator_.get_rank_count() == 1) return local_decision;
  std::vector<double> variant_id;
  if (policy_.is_variant(local_decision.index))
    variant_id.assign_range(policy_.get_candidate_id(local_decision.index));
  std::array<double, 3> message{
      static_cast<double>(local_decision.action),
      local_decision.index == kApplicationMethod ? -1 : static_cast<double>(local_decision.index),
      static_cast<double>(variant_id.size())};
  communicator_.broadcast_values(message);
  const auto [action, index, id_length] = message;
  local_decision.action = static_cast<Action>(action);
  local_decision.index = index < 0 ? kApplicationMethod : static_cast<std::size_t>(index);
  if (id_length > 0) {
    variant_id.resize(static_cast<std::size_t>(id_length));
    communicator_.broadcast_values(variant_id);
    local_decision.index =
        policy_.get_candidate_index(std::string(variant_id.begin(), variant_id.end()));
  }
  return local_decision;
}

Decision DecisionCoordinator::decide_start(const SystemChanges& changes, double digits) {
  if (policy_.starts_without_ranking())
    return finalise_decision(policy_.decide_unranked_start(backend_.get_no_advice_reason()),
                             digits);
  StartConditions conditions;
  if (policy_.uses_candidate()) {
    conditions.is_reranking_due = communicator_.broadcast_from_root(policy_.is_reranking_due());
    conditions.is_candidate_unsupported =
        changes.is_transposed &&
        communicator_.broadcast_from_root(!policy_.is_candidate_supported());
  }
  policy_.record_start_conditions(conditions);
  if (policy_.needs_ranking_to_start()) update_ranking(digits);
  return finalise_decision(policy_.decide_start(digits), digits);
}

Decision DecisionCoordinator::decide_refinement(std::string reason, double digits) {
  return finalise_decision({Action::refine, *policy_.get_index(), std::move(reason)}, digits);
}

Decision DecisionCoordinator::decide_fallback(const AttemptFailure& failure, double digits) {
  if (policy_.needs_ranking_after(failure)) update_ranking(digits);
  return finalise_decision(policy_.decide_fallback(failure, digits), digits);
}

std::optional<std::string> DecisionCoordinator::find_abort_reason(const Progress& progress,
                                                                  std::int64_t iteration) {
  if (policy_.is_replaying()) return policy_.find_replay_abort_reason(iteration);
  if (!policy_.is_abort_check_due(progress)) return std::nullopt;
  return synchronise_reason(communicator_, policy_.find_abort_reason(progress));
}

}  // namespace solver_advisor::solve
