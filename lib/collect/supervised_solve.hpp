#pragma once

#include <string>
#include <vector>

#include "advise/request.hpp"
#include "collect/solver_process.hpp"
#include "solve/decision_log.hpp"
#include "sparse/linear_system.hpp"

namespace solver_advisor::collect {

struct SupervisedSolveOptions {
  advise::Request request;
  // An empty path selects the default model.
  std::string model_path;
  double rtol;
  // The limit applies to each candidate separately.
  double time_limit_seconds = base::kInfinity;
};

struct SupervisedSolveSummary {
  // The result of the last run.
  SolveResult result;
  // The decision logs of all runs, concatenated. This is never empty.
  std::vector<solve::LogEntry> decisions;
  double total_seconds = 0;
};

// Solves `system` with -ksp_type advisor in a worker process. If a candidate crashes the worker or
// exceeds the time limit, the solve restarts with that candidate excluded. Throws if the solver
// fails before its first decision.
[[nodiscard]] SupervisedSolveSummary run_supervised_solve(const sparse::LinearSystem& system,
                                                          const SupervisedSolveOptions& options);

// Returns an error message for a solve that did not converge.
[[nodiscard]] std::string explain_failure(const sparse::LinearSystem& system, double rtol,
                                          const SupervisedSolveSummary& summary);

}  // namespace solver_advisor::collect
