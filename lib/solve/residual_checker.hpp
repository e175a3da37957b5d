#pragma once

#include <optional>

#include "solve/outcome.hpp"
#include "solve/run_executor.hpp"

namespace solver_advisor::solve {

struct CheckResult {
  // This is set if the solve can end.
  std::optional<Outcome> outcome;
  // This is the residual norm before the run divided by the norm after it.
  double reduction_factor = 0;
  // Both flags are false if the run performed no iteration.
  bool has_finite_correction = false;
  bool has_non_finite_residual = false;
  // This is true if only the row-scaled residual exceeds its target.
  bool needs_scaling = false;
};

// Applies the convergence criterion to recomputed residuals, and accepts a correction only if it
// improves the iterate. The check_*() functions are collective.
class ResidualChecker {
 public:
  ResidualChecker(Iterate& iterate, ConvergenceCriterion& criterion, RunExecutor& run_executor)
      : iterate_(iterate), criterion_(criterion), run_executor_(run_executor) {}

  // Initialises the criterion for a solve. Returns an outcome if no solver needs to run.
  [[nodiscard]] std::optional<Outcome> check_initial_guess(double rtol, double atol);
  // Accepts the correction of GuessProjector as one iteration if it reduces the residual.
  [[nodiscard]] CheckResult check_projection();
  [[nodiscard]] CheckResult check_correction(const RunSummary& run);

  // Returns whether the unscaled test has accepted the iterate and the relaxed scaled test holds.
  [[nodiscard]] bool meets_relaxed_criterion() const {
    return is_accepted_ && criterion_.meets_relaxed_scaled_target(iterate_.get_norms());
  }
  // Call this after the residual or the target has been redefined.
  void clear_acceptance() { is_accepted_ = false; }

 private:
  [[nodiscard]] std::optional<Outcome> apply_start_test(TestResult result);
  [[nodiscard]] CheckResult check_unconverged(const Norms& trial, bool is_trial_accepted);

  Iterate& iterate_;
  ConvergenceCriterion& criterion_;
  RunExecutor& run_executor_;
  // This is true if the unscaled convergence test has accepted the iterate.
  bool is_accepted_ = false;
};

}  // namespace solver_advisor::solve
