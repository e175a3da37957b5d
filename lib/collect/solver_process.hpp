#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "collect/worker_process.hpp"
#include "solve/solution_verifier.hpp"
#include "sparse/linear_system.hpp"
#include "sparse/residual.hpp"

namespace solver_advisor::collect {

struct SolveResult {
  // The report's outcome has been checked by solve::SolutionVerifier.
  SolveReport report;
  std::string reason;
  std::vector<double> history;
  std::vector<double> x;
  sparse::Residuals residuals{base::kUnknown, base::kUnknown};
  // The largest fraction of the elapsed time that a rank has waited for a core.
  double wait_fraction = 0;

  [[nodiscard]] bool has_converged() const { return report.outcome == dataset::Outcome::converged; }
};

// The reply to Command::inspect_solve.
struct Inspection {
  double numeric_seconds;
  std::vector<double> history;
  double wait_fraction;
};

// Solves systems with one matrix in a worker process, which is restarted after a crash or timeout.
class SolverProcess {
 public:
  // `matrix` must outlive this object. `memory_limit_bytes` is 0 for no limit. `row_starts` is as
  // in Partition, and may be empty for one rank.
  SolverProcess(const sparse::Matrix& matrix, double memory_limit_bytes,
                std::vector<std::int32_t> row_starts = {},
                sparse::SystemAttachments attachments = {});

  [[nodiscard]] const std::string& get_petsc_version() const { return worker_.get_petsc_version(); }
  [[nodiscard]] const std::string& get_blas_version() const { return worker_.get_blas_version(); }
  [[nodiscard]] const sparse::Matrix& get_matrix() const { return matrix_; }
  [[nodiscard]] const sparse::ResidualEvaluator& get_residual_evaluator() const {
    return residual_evaluator_;
  }

  // Returns the seconds of one MatMult.
  [[nodiscard]] double time_matmult();
  // If `has_timed_out` is given, it is polled to decide when to kill the worker, instead of
  // `request.time_limit_seconds`.
  [[nodiscard]] SolveResult solve_system(const std::string& options, const SolveRequest& request,
                                         std::span<const double> b,
                                         const std::function<bool()>& has_timed_out = {});
  // The last solve must have converged. Returns nullopt after a crash or timeout.
  [[nodiscard]] std::optional<Inspection> inspect_solve(double timeout_seconds);

 private:
  Channel ensure_worker_running();

  const sparse::Matrix& matrix_;
  sparse::SystemAttachments attachments_;
  sparse::ResidualEvaluator residual_evaluator_;
  solve::SolutionVerifier verifier_;
  std::vector<std::int32_t> row_starts_;
  WorkerProcess worker_;
};

}  // namespace solver_advisor::collect
