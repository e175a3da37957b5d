#include "solve/residual_checker.hpp"

#include <cmath>

namespace solver_advisor::solve {
namespace {

// A correction that reduces the residual by less has stagnated.
constexpr double kMinReductionFactor = 1.5;

bool is_finite(const Norms& norms) { return std::isfinite(norms.unscaled + norms.row_scaled); }

}  // namespace

std::optional<Outcome> ResidualChecker::check_initial_guess(double rtol, double atol) {
  is_accepted_ = false;
  // discard_guess() updates the object that `norms` refers to.
  const Norms& norms = iterate_.get_norms();
  if (!is_finite(norms) || !is_finite(iterate_.get_reference_norms())) return Outcome::not_finite;
  criterion_ = iterate_.make_criterion(rtol, atol);
  TestResult result = run_executor_.test_convergence(norms.unscaled, 0, nullptr);
  // A penalty row amplifies a small error in the guess until the test reports divergence.
  if (result == TestResult::diverging) {
    iterate_.discard_guess();
    result = run_executor_.test_convergence(norms.unscaled, 0, nullptr);
  }
  return apply_start_test(result);
}

CheckResult ResidualChecker::check_projection() {
  const Norms trial = iterate_.try_correction();
  const double reduction_factor =
      criterion_.combine_norms(iterate_.get_norms()) / criterion_.combine_norms(trial);
  if (!is_finite(trial) || reduction_factor < kMinReductionFactor) return {};
  // A second test at iteration 0 would reset the reference norm of the application's test.
  run_executor_.count_iteration();
  const TestResult result = run_executor_.test_convergence(
      trial.unscaled, iterate_.get_trial_projected_norm(), iterate_.get_correction().data());
  iterate_.accept_correction(trial);
  return {.outcome = apply_start_test(result), .reduction_factor = reduction_factor};
}

// `result` is that of the convergence test for an iterate that no solver has produced.
std::optional<Outcome> ResidualChecker::apply_start_test(TestResult result) {
  const Norms& norms = iterate_.get_norms();
  is_accepted_ = result == TestResult::converged || norms.unscaled == 0;
  if (is_accepted_) {
    criterion_.relax_target(norms.unscaled);
    if (criterion_.meets_scaled_target(norms)) return Outcome::converged;
    criterion_.tighten_scaled_target(norms);
  }
  if (result == TestResult::stop || result == TestResult::diverging) return Outcome::stopped;
  if (run_executor_.has_reached_iteration_limit()) return Outcome::iteration_limit;
  return std::nullopt;
}

CheckResult ResidualChecker::check_correction(const RunSummary& run) {
  if (run.iteration_count == 0) return {};
  const bool is_stopped = run.termination == Termination::stopped;
  const Norms trial = iterate_.try_correction();
  if (!is_finite(trial)) {
    return {.outcome = is_stopped ? std::optional(Outcome::stopped) : std::nullopt,
            .has_non_finite_residual = true};
  }
  // The residual of CG or BiCGStab can increase while the error decreases, and no run will follow.
  if (run.termination == Termination::iteration_limit &&
      criterion_.combine_norms(trial) >= criterion_.combine_norms(iterate_.get_norms())) {
    iterate_.minimise_along_correction(criterion_.get_row_weight());
    iterate_.accept_correction(iterate_.try_correction());
    return {};
  }
  const TestResult result = is_stopped ? TestResult::stop
                                       : run_executor_.test_convergence(
                                             trial.unscaled, iterate_.get_trial_projected_norm(),
                                             iterate_.get_correction().data());
  if (result == TestResult::converged) criterion_.relax_target(trial.unscaled);
  if (result == TestResult::stop ||
      (result == TestResult::converged && criterion_.meets_scaled_target(trial))) {
    iterate_.accept_correction(trial);
    return {.outcome = result == TestResult::stop ? Outcome::stopped : Outcome::converged};
  }
  return check_unconverged(trial, result == TestResult::converged);
}

CheckResult ResidualChecker::check_unconverged(const Norms& trial, bool is_trial_accepted) {
  // A tiny pivot can amplify x until rounding errors dominate the computed residual.
  constexpr double kMaxRelativeRounding = 1e-3;
  double reduction_factor =
      criterion_.combine_norms(iterate_.get_norms()) / criterion_.combine_norms(trial);
  // A correction that solves the penalty rows can increase the scaled residual of the other rows.
  if (reduction_factor > 1 || (is_trial_accepted && !is_accepted_)) {
    const Norms rounding = iterate_.estimate_trial_rounding();
    if (criterion_.compute_relative_norm(rounding) <= kMaxRelativeRounding) {
      iterate_.accept_correction(trial);
      criterion_.set_rounding(rounding);
      is_accepted_ = is_trial_accepted;
    } else {
      reduction_factor = 0;
    }
  }
  const Norms& norms = iterate_.get_norms();
  const bool has_stagnated = reduction_factor < kMinReductionFactor;
  const bool is_unscaled_finished =
      is_accepted_ || criterion_.is_unscaled_at_rounding(norms, has_stagnated);
  if (is_unscaled_finished && (criterion_.meets_scaled_target(norms) ||
                               criterion_.is_scaled_at_rounding(norms, has_stagnated)))
    return {.outcome = meets_relaxed_criterion() ? Outcome::converged : Outcome::rounding_limit};
  return {
      .reduction_factor = reduction_factor,
      .has_finite_correction = true,
      .needs_scaling = (is_unscaled_finished || is_trial_accepted) && !criterion_.is_tightened()};
}

}  // namespace solver_advisor::solve
