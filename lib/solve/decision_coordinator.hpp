#pragma once

#include <optional>
#include <string>

#include "solve/solve_policy.hpp"
#include "solve/solver_backend.hpp"
#include "solve/tuning_cache.hpp"

namespace solver_advisor::solve {

// Returns `local_reason`, or std::nullopt, according to whether the root rank has a reason.
[[nodiscard]] std::optional<std::string> synchronise_reason(
    const base::Communicator& communicator, std::optional<std::string> local_reason);

// Obtains decisions from SolvePolicy. It computes a ranking when the policy needs one, and
// broadcasts the root rank's result, because ranks may round differently. All functions are
// collective. `digits` is the residual reduction that is still required, in decimal digits.
class DecisionCoordinator {
 public:
  DecisionCoordinator(SolverBackend& backend, SolvePolicy& policy, advise::Request request);

  void set_cache(std::shared_ptr<TuningCache> cache) { cache_ = std::move(cache); }

  [[nodiscard]] Decision decide_start(const SystemChanges& changes, double digits);
  // Continues with the current preconditioner from the recomputed residual.
  [[nodiscard]] Decision decide_refinement(std::string reason, double digits);
  [[nodiscard]] Decision decide_fallback(const AttemptFailure& failure, double digits);
  // `iteration` counts all attempts of the solve.
  [[nodiscard]] std::optional<std::string> find_abort_reason(const Progress& progress,
                                                             std::int64_t iteration);
  // Reports the end to the policy, and stores its observations in the cache.
  void end_solve(bool is_solved);

 private:
  void update_ranking(double digits);
  [[nodiscard]] Decision finalise_decision(Decision local_decision, double digits);

  SolverBackend& backend_;
  const base::Communicator& communicator_ = backend_.get_communicator();
  SolvePolicy& policy_;
  advise::Request request_;
  std::shared_ptr<TuningCache> cache_;
};

}  // namespace solver_advisor::solve
