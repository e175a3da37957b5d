#include "solve/setup_executor.hpp"

#include <utility>

#include "base/format.hpp"
#include "solve/decision_coordinator.hpp"

namespace solver_advisor::solve {

void SetupExecutor::release_setup() {
  backend_.release_setup();
  policy_.record_release();
}

MemoryBudget SetupExecutor::query_memory_budget(std::size_t index) {
  MemoryBudget budget{.limit_bytes = memory_limit_bytes_};
  if (!communicator_.broadcast_from_root(needs_memory_query(costs_, index))) return budget;
  // The maximum of the negated values gives the minimum over all ranks.
  double negated_bytes = -queries_.query_available_bytes(communicator_.get_node_rank_count());
  communicator_.all_reduce_max_scalars(negated_bytes);
  budget.available_bytes = -negated_bytes * communicator_.get_rank_count();
  return budget;
}

void SetupExecutor::analyse_pattern(std::size_t index, const advise::SetupLimits& threshold) {
  const config::SolverConfig& config = costs_.get_ranking()->get_config(index);
  advise::SetupAnalysis& analysis = costs_.get_setup_analysis();
  if (!communicator_.broadcast_from_root(analysis.can_exceed(config, threshold))) return;
  backend_.visit_matrix([&](const sparse::Matrix& matrix, const sparse::DistributedPart* part) {
    analysis.analyse_pattern(matrix, part, config, threshold);
  });
  costs_.clear_estimates();
}

Decision SetupExecutor::check_setup(Decision decision, double digits) {
  if (decision.action != Action::set_up) return decision;
  release_setup();
  const std::size_t index = decision.index;
  if (index == kApplicationMethod) return decision;
  const MemoryBudget budget = query_memory_budget(index);
  analyse_pattern(index, compute_analysis_threshold(costs_, index, budget));
  if (budget.is_bounded()) {
    costs_.set_available_bytes(budget.get_eligibility_bytes());
    if (auto reason =
            synchronise_reason(communicator_, find_memory_skip_reason(costs_, index, budget))) {
      policy_.record_memory_skip(index);
      return {Action::skip, index, std::move(*reason)};
    }
  }
  if (policy_.is_replaying()) return decision;
  if (auto reason =
          synchronise_reason(communicator_, policy_.find_slow_setup_reason(index, digits)))
    return {Action::skip, index, std::move(*reason)};
  return decision;
}

std::expected<void, AttemptFailure> SetupExecutor::execute_setup(const Decision& decision) {
  if (decision.action == Action::skip) {
    return std::unexpected(
        AttemptFailure{.was_aborted = false, .reason = "lowest estimated cost within the limits"});
  }
  if (decision.action != Action::set_up && decision.action != Action::refresh) return {};
  const double start_seconds = queries_.read_clock();
  bool has_broken_down = false;
  policy_.begin_setup();
  communicator_.run_and_propagate_error([&] {
    has_broken_down =
        !(decision.action == Action::set_up ? backend_.set_up(decision.index)
                                            : backend_.set_up_numeric(decision.index));
  });
  double seconds = queries_.read_clock() - start_seconds;
  communicator_.all_reduce_max_scalars(has_broken_down, seconds);
  policy_.end_setup(decision, !has_broken_down, seconds);
  if (!has_broken_down) return {};
  return std::unexpected(AttemptFailure{
      .was_aborted = false,
      .reason =
          base::format("the setup of {} broke down", policy_.get_candidate_id(decision.index))});
}

}  // namespace solver_advisor::solve
