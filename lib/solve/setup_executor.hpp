#pragma once

#include <expected>

#include "solve/memory_policy.hpp"
#include "solve/solve_policy.hpp"
#include "solve/solver_backend.hpp"
#include "solve/system_queries.hpp"

namespace solver_advisor::solve {

// Builds and releases preconditioners, and reports the results to SolvePolicy. All functions are
// collective.
class SetupExecutor {
 public:
  SetupExecutor(SolverBackend& backend, const SystemQueries& queries, CandidateCostTable& costs,
                SolvePolicy& policy, double memory_limit_bytes)
      : backend_(backend),
        queries_(queries),
        costs_(costs),
        policy_(policy),
        memory_limit_bytes_(memory_limit_bytes) {}

  // For Action::set_up, releases the previous setup and checks the new one. Returns Action::skip
  // if it may not fit in memory, or if its symbolic analysis makes another candidate cheaper.
  [[nodiscard]] Decision check_setup(Decision decision, double digits);
  // Performs the setup that `decision` requires, if any. A skip or a breakdown is a failure.
  [[nodiscard]] std::expected<void, AttemptFailure> execute_setup(const Decision& decision);
  void release_setup();

 private:
  [[nodiscard]] MemoryBudget query_memory_budget(std::size_t index);
  void analyse_pattern(std::size_t index, const advise::SetupLimits& threshold);

  SolverBackend& backend_;
  const base::Communicator& communicator_ = backend_.get_communicator();
  const SystemQueries& queries_;
  CandidateCostTable& costs_;
  SolvePolicy& policy_;
  double memory_limit_bytes_;
};

}  // namespace solver_advisor::solve
