#include "solve/run_executor.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.hpp"

namespace solver_advisor::solve {
namespace {

// A run has diverged if its residual has grown by this factor.
constexpr double kDivergenceRatio = 1e5;

}  // namespace

void RunExecutor::begin_solve() {
  iteration_count_ = 0;
  is_running_ = requires_gcr_ = has_suspended_ = false;
  auxiliary_run_.reset();
}

void RunExecutor::begin_attempt() {
  gcr_solver_.release_workspace();
  requires_gcr_ = false;
}

// The application's test gets the norm of the whole residual, which cannot pass if b is
// inconsistent. In that case the norm without the projected part decides.
TestResult RunExecutor::test_convergence(double norm, double projected_norm,
                                         const double* correction) {
  const double total_norm = std::hypot(norm, projected_norm);
  const double target = criterion_.get_target();
  TestResult result = TestResult::continue_iterating;
  if (const auto custom = backend_.test_convergence(iteration_count_, total_norm, correction)) {
    result = *custom;
  } else if (total_norm <= target) {
    result = TestResult::converged;
  } else if (norm > kDivergenceRatio * std::max(iterate_.get_reference_norms().unscaled,
                                                iterate_.get_norms().unscaled)) {
    result = TestResult::diverging;
  }
  const bool is_unreachable = projected_norm > kMaxInconsistencyFraction * target;
  return result == TestResult::continue_iterating && is_unreachable && norm <= target
             ? TestResult::converged
             : result;
}

bool RunExecutor::monitor_iteration(double norm) {
  if (!is_running_) {
    base::throw_error(base::ErrorCode::invalid_argument,
                      "no solver is running. Call this function only from the `iterate` callback.");
  }
  if (auxiliary_run_)
    return norm > auxiliary_run_->target && --auxiliary_run_->remaining_iteration_count > 0;
  return check_iteration(norm, std::hypot(norm, run_.omitted_norm));
}

bool RunExecutor::check_iteration(double norm, double unscaled_norm) {
  iteration_count_ += 1;
  history_.push_back(norm / run_.initial_norm);
  if (const std::optional<Termination> termination = find_termination(norm, unscaled_norm)) {
    run_.summary.termination = *termination;
    return false;
  }
  // The application's test may require a smaller residual than its tolerances do.
  const Progress progress{history_, std::min(run_.target, norm / 2) / run_.initial_norm,
                          static_cast<double>(max_iteration_count_ - iteration_count_)};
  std::optional<std::string> reason = coordinator_.find_abort_reason(progress, iteration_count_);
  if (!reason) return true;
  run_.summary.termination = Termination::aborted;
  run_.summary.abort_reason = std::move(*reason);
  return false;
}

std::optional<Termination> RunExecutor::find_termination(double norm, double unscaled_norm) {
  if (!std::isfinite(norm)) return Termination::breakdown;
  const TestResult result =
      test_convergence(unscaled_norm, iterate_.get_projected_norm(),
                       run_.summary.uses_gcr ? iterate_.get_correction().data() : nullptr);
  if (result == TestResult::stop) return Termination::stopped;
  const bool is_scaled = criterion_.is_tightened();
  if (result == TestResult::diverging || (is_scaled && history_.back() > kDivergenceRatio))
    return Termination::breakdown;
  const bool is_at_rounding_level =
      norm <= run_.target && criterion_.get_attainable_target() > criterion_.get_target();
  if (result == TestResult::converged && !is_scaled && !std::exchange(run_.is_accepted, true))
    run_.target = criterion_.extend_target(norm);
  if (is_at_rounding_level || norm == 0 || (result == TestResult::converged && norm <= run_.target))
    return Termination::reported_convergence;
  if (has_reached_iteration_limit()) return Termination::iteration_limit;
  if (!is_stagnating(history_)) return std::nullopt;
  // If an earlier correction was a null vector, stagnation is unlikely to end.
  const int null_vector_count = null_space_.get_null_vector_count();
  const std::size_t min_length = null_vector_count >= kConclusiveNullVectorCount ? 128 : 512;
  if (null_vector_count > 0 && history_.size() > min_length) return Termination::breakdown;
  if (has_suspended_ || !null_space_.has_untried_projector()) return std::nullopt;
  has_suspended_ = true;
  return Termination::suspended;
}

RunSummary RunExecutor::run_solver(bool is_refinement) {
  const bool is_direct = policy_.is_direct();
  const bool is_application_method = policy_.uses_application_method();
  const bool is_scaled = criterion_.is_tightened();
  const bool is_direct_solve = is_direct && !is_refinement && !policy_.is_stale() &&
                               !iterate_.get_changes().has_separate_operator &&
                               !null_space_.is_oblique();
  const bool uses_gcr = !backend_.has_krylov_method() || is_direct || requires_gcr_ ||
                        policy_.is_inapplicable() || null_space_.is_oblique();
  CorrectionSystem system{.b = iterate_.get_residual(),
                          .b_norm = is_scaled ? criterion_.combine_norms(iterate_.get_norms())
                                              : iterate_.get_norms().unscaled,
                          .target = criterion_.get_attainable_target()};
  if (is_scaled && !uses_gcr) system = iterate_.make_scaled_correction_system(criterion_);
  run_ = {.summary = {.uses_gcr = uses_gcr,
                      .allows_refinement =
                          is_direct_solve || (!uses_gcr && (is_application_method || is_scaled))},
          .initial_norm = system.b_norm,
          .target = system.target,
          .omitted_norm = system.omitted_norm};
  history_.assign(1, 1);
  Vector& correction = iterate_.get_correction();
  const double start_seconds = queries_.read_clock();
  bool has_correction = true;
  is_running_ = true;
  if (is_direct_solve) {
    has_correction = backend_.apply_preconditioner(system.b.data(), correction.data());
    run_.summary.termination = Termination::reported_convergence;
    iteration_count_ += 1;
    history_.push_back(run_.target / run_.initial_norm);
  } else if (uses_gcr) {
    gcr_solver_.compute_correction(
        iterate_, is_scaled ? criterion_.get_row_weight() : 0,
        [&](double norm, double unscaled_norm) { return check_iteration(norm, unscaled_norm); });
  } else {
    std::ranges::fill(correction, 0);
    has_correction = backend_.run_krylov_method(system.b.data(), correction.data());
  }
  is_running_ = false;
  if (!has_correction) mark_breakdown(correction);
  run_.summary.iteration_count = std::ssize(history_) - 1;
  record_run(queries_.read_clock() - start_seconds);
  return run_.summary;
}

void RunExecutor::record_run(double seconds) {
  const double reduction =
      std::max({1e-16, std::ranges::min(history_), run_.target / run_.initial_norm});
  if (policy_.is_learning()) backend_.get_communicator().all_reduce_max_scalars(seconds);
  policy_.record_run(static_cast<double>(run_.summary.iteration_count),
                     -std::log10(std::min(1.0, reduction)), seconds);
}

void RunExecutor::solve_auxiliary_system(const Vector& b, Vector& x, double target,
                                         std::int64_t max_iteration_count) {
  auxiliary_run_ = {.target = target, .remaining_iteration_count = max_iteration_count};
  is_running_ = true;
  if (!backend_.run_krylov_method(b.data(), x.data())) mark_breakdown(x);
  is_running_ = false;
  auxiliary_run_.reset();
}

}  // namespace solver_advisor::solve
