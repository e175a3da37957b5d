#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "solve/decision_coordinator.hpp"
#include "solve/gcr_solver.hpp"
#include "solve/null_space.hpp"
#include "solve/system_queries.hpp"

namespace solver_advisor::solve {

enum class Termination {
  breakdown,
  // The method's own residual norm has reached the target, which is not yet verified.
  reported_convergence,
  // The policy has aborted the run.
  aborted,
  // The run stagnates, and a null space projection remains to be tried.
  suspended,
  // The application's convergence test has stopped the solve.
  stopped,
  iteration_limit
};

struct RunSummary {
  Termination termination = Termination::breakdown;
  std::string abort_reason;
  std::int64_t iteration_count = 0;
  // This is true if the library iterated instead of the backend's Krylov method.
  bool uses_gcr = false;
  // This is true after one application of a new factorisation, and after a method that GCR may
  // outperform with the same preconditioner.
  bool allows_refinement = false;
};

// Runs the current solver on the residual to compute a correction, and monitors each iteration.
// All functions but the accessors are collective.
class RunExecutor {
 public:
  RunExecutor(SolverBackend& backend, const SystemQueries& queries, SolvePolicy& policy,
              DecisionCoordinator& coordinator, Iterate& iterate,
              const ConvergenceCriterion& criterion, NullSpaceAnalysis& null_space)
      : backend_(backend),
        queries_(queries),
        policy_(policy),
        coordinator_(coordinator),
        iterate_(iterate),
        criterion_(criterion),
        null_space_(null_space) {}

  void set_max_iteration_count(std::int64_t count) { max_iteration_count_ = count; }
  void begin_solve();
  // Discards the state that belongs to the previous preconditioner.
  void begin_attempt();
  // Makes the remaining runs of this attempt use GCR instead of the backend's Krylov method.
  void require_gcr() { requires_gcr_ = true; }

  // Fills the correction of the iterate.
  [[nodiscard]] RunSummary run_solver(bool is_refinement);
  // Solves A x = b with the backend's Krylov method, to the residual norm `target`. The
  // application's convergence test and monitors do not see these iterations.
  void solve_auxiliary_system(const Vector& b, Vector& x, double target,
                              std::int64_t max_iteration_count);
  // Takes the residual norm after an iteration of the backend, and returns whether to continue.
  bool monitor_iteration(double norm);
  // Applies the application's convergence test, or else the tolerances. `projected_norm` is the
  // norm of the part of the residual that a null space projection has removed.
  [[nodiscard]] TestResult test_convergence(double norm, double projected_norm,
                                            const double* correction);

  void count_iteration() { iteration_count_ += 1; }
  [[nodiscard]] std::int64_t get_max_iteration_count() const { return max_iteration_count_; }
  // Returns the count over all attempts of the current solve.
  [[nodiscard]] std::int64_t get_iteration_count() const { return iteration_count_; }
  [[nodiscard]] bool has_reached_iteration_limit() const {
    return iteration_count_ >= max_iteration_count_;
  }

 private:
  struct RunState {
    RunSummary summary;
    // These three are in the norm that the method reports.
    double initial_norm = 0;
    double target = 0;
    double omitted_norm = 0;
    // This is true once the convergence test has accepted an iteration of this run.
    bool is_accepted = false;
  };
  struct AuxiliaryRun {
    double target;
    std::int64_t remaining_iteration_count;
  };

  bool check_iteration(double norm, double unscaled_norm);
  [[nodiscard]] std::optional<Termination> find_termination(double norm, double unscaled_norm);
  void record_run(double seconds);

  SolverBackend& backend_;
  const SystemQueries& queries_;
  SolvePolicy& policy_;
  DecisionCoordinator& coordinator_;
  Iterate& iterate_;
  const ConvergenceCriterion& criterion_;
  NullSpaceAnalysis& null_space_;
  GcrSolver gcr_solver_{backend_};
  std::int64_t max_iteration_count_ = 10'000;

  std::int64_t iteration_count_ = 0;
  bool requires_gcr_ = false;
  bool has_suspended_ = false;
  bool is_running_ = false;
  RunState run_;
  std::optional<AuxiliaryRun> auxiliary_run_;
  std::vector<double> history_;
};

}  // namespace solver_advisor::solve
