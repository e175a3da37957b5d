#pragma once

#include <cmath>
#include <optional>
#include <span>
#include <string>

#include "solve/guess_projector.hpp"
#include "solve/residual_checker.hpp"
#include "solve/setup_executor.hpp"

namespace solver_advisor::solve {

// Solves a sequence of systems with the solvers of a backend. It owns the solution vector, executes
// the decisions of SolvePolicy, and reports convergence only for a recomputed residual.
//
// Each attempt passes through these classes:
//   DecisionCoordinator  obtains a decision from SolvePolicy, the same on all ranks;
//   GuessProjector       improves the initial guess, before the first attempt;
//   SetupExecutor        checks the memory and builds the preconditioner;
//   RunExecutor          computes a correction and monitors the iterations;
//   ResidualChecker      recomputes the residual and applies ConvergenceCriterion.
// diagnose_run() then requests a refinement or a fallback; SolvePolicy::decide_fallback() selects
// the fallback.
class AdaptiveSolver {
 public:
  // `backend` must outlive the solver.
  AdaptiveSolver(SolverBackend& backend, const advise::Request& request,
                 SystemQueries queries = {});
  AdaptiveSolver(const AdaptiveSolver&) = delete;
  AdaptiveSolver& operator=(const AdaptiveSolver&) = delete;

  void set_tolerances(double rtol, double atol, std::int64_t max_iterations);
  void set_reuse(bool allows_reuse) { policy_.set_reuse(allows_reuse); }
  void set_learning(bool is_learning) { policy_.set_learning(is_learning); }
  void set_trial_fraction(double fraction);
  void set_guess_projection(bool is_enabled) { guess_projector_.set_enabled(is_enabled); }
  // Only the cache of the root rank affects the decisions. `cache` may be null.
  void set_cache(std::shared_ptr<TuningCache> cache) { coordinator_.set_cache(std::move(cache)); }
  // Throws after the first solve.
  void pin_config(PinnedConfig config);
  // This function is collective; each rank reads the file.
  void load_replay_log(const std::string& path);

  // `x` holds the initial guess on entry, and the best solution found on return.
  Outcome solve(std::span<const double> b, std::span<double> x, const SystemChanges& changes);
  // Takes the residual norm after an iteration of the backend, and returns whether to continue.
  bool monitor_iteration(double norm) { return run_executor_.monitor_iteration(norm); }

  // These accessors describe the last solve.
  [[nodiscard]] std::int64_t get_iteration_count() const {
    return run_executor_.get_iteration_count();
  }
  [[nodiscard]] double get_residual_norm() const {
    return std::hypot(iterate_.get_norms().unscaled, iterate_.get_projected_norm());
  }
  // Returns kApplicationMethod if no candidate is set up.
  [[nodiscard]] std::size_t get_candidate_index() const {
    return policy_.get_index().value_or(kApplicationMethod);
  }

 private:
  [[nodiscard]] Decision begin_attempts();
  [[nodiscard]] std::optional<Outcome> project_guess(const Decision& decision);
  [[nodiscard]] Outcome run_attempts();
  [[nodiscard]] Decision diagnose_run(const RunSummary& run, const CheckResult& check);
  [[nodiscard]] Decision request_refinement(std::string reason);
  [[nodiscard]] Decision request_fallback(const AttemptFailure& failure);
  [[nodiscard]] double get_remaining_digits() const;
  void log_decision(const Decision& decision) const;

  // adaptive_solver_singular.cpp defines these functions.
  [[nodiscard]] std::optional<Decision> diagnose_singularity(const RunSummary& run,
                                                             const CheckResult& check);
  [[nodiscard]] std::optional<Decision> review_outcome(Outcome outcome);
  [[nodiscard]] std::optional<Decision> try_projection();
  void rebase_criterion();
  void isolate_null_vector(Vector& z, const RunSummary& run);
  [[nodiscard]] bool proves_inconsistency(Vector& z, const RunSummary& run);
  [[nodiscard]] Decision recover_from_null_vector();
  [[nodiscard]] bool is_solution_determined();
  [[nodiscard]] double measure_inconsistency() const;
  [[nodiscard]] Outcome classify_outcome(Outcome outcome);
  [[nodiscard]] std::string describe_outcome(Outcome outcome) const;

  SolverBackend& backend_;
  SystemQueries queries_;
  CandidateCostTable costs_;
  SolvePolicy policy_{costs_};
  DecisionCoordinator coordinator_;
  SetupExecutor setup_executor_;
  Iterate iterate_{backend_};
  ConvergenceCriterion criterion_;
  NullSpaceAnalysis null_space_{backend_, iterate_, criterion_};
  RunExecutor run_executor_{backend_, queries_,   policy_,    coordinator_,
                            iterate_, criterion_, null_space_};
  ResidualChecker checker_{iterate_, criterion_, run_executor_};
  GuessProjector guess_projector_;
  double rtol_;
  double atol_ = 0;
  std::int64_t solve_count_ = 0;
  // This is true if the current solve has accepted a projection.
  bool has_projected_guess_ = false;
  // isolate_null_vector() runs at most once in each solve.
  bool has_isolated_null_vector_ = false;
};

}  // namespace solver_advisor::solve
