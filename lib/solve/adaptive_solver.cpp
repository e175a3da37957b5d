#include "solve/adaptive_solver.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.hpp"
#include "base/format.hpp"
#include "io/files.hpp"

namespace solver_advisor::solve {
namespace {

template <class Number>
void require_non_negative(const char* name, Number value) {
  if (!(value >= 0)) {
    base::throw_error(base::ErrorCode::invalid_argument, "`{}` must be at least 0, but is {}.",
                      name, value);
  }
}

}  // namespace

AdaptiveSolver::AdaptiveSolver(SolverBackend& backend, const advise::Request& request,
                               SystemQueries queries)
    : backend_(backend),
      queries_(std::move(queries)),
      costs_([&backend](std::size_t index) { return backend.supports_candidate(index); },
             backend.get_communicator().get_rank_count()),
      coordinator_(backend, policy_, request),
      setup_executor_(backend, queries_, costs_, policy_,
                      request.get_parameters().memory_limit_bytes),
      guess_projector_(backend, iterate_, queries_, request.get_parameters().memory_limit_bytes),
      rtol_(request.get_parameters().rtol) {}

void AdaptiveSolver::set_tolerances(double rtol, double atol, std::int64_t max_iterations) {
  require_non_negative("rtol", rtol);
  require_non_negative("atol", atol);
  require_non_negative("max_iterations", max_iterations);
  rtol_ = rtol;
  atol_ = atol;
  run_executor_.set_max_iteration_count(max_iterations);
  policy_.set_max_iteration_count(static_cast<double>(max_iterations));
}

void AdaptiveSolver::set_trial_fraction(double fraction) {
  if (!(fraction >= 0 && fraction <= 1)) {
    base::throw_error(base::ErrorCode::invalid_argument,
                      "the trial `fraction` must be from 0 to 1, but is {}.", fraction);
  }
  policy_.set_trial_fraction(fraction);
}

void AdaptiveSolver::pin_config(PinnedConfig config) {
  if (solve_count_ > 0) {
    base::throw_error(
        base::ErrorCode::invalid_argument,
        "a configuration must be pinned before the first solve, but the solve count is {}.",
        solve_count_);
  }
  require_log_field("id", config.id);
  policy_.pin_config(std::move(config));
}

void AdaptiveSolver::load_replay_log(const std::string& path) {
  ReplayLog log;
  backend_.get_communicator().run_and_propagate_error([&] {
    log = base::run_with_error_prefix(
        path, [&] { return ReplayLog(io::read_file(path), backend_.get_name()); });
  });
  policy_.set_replay_log(std::move(log));
}

Outcome AdaptiveSolver::solve(std::span<const double> b, std::span<double> x,
                              const SystemChanges& changes) {
  solve_count_ += 1;
  has_isolated_null_vector_ = false;
  has_projected_guess_ = false;
  run_executor_.begin_solve();
  iterate_.begin_solve(b, x, changes);
  null_space_.begin_solve();
  guess_projector_.begin_solve();
  policy_.begin_solve(solve_count_, iterate_.get_changes());
  if (iterate_.has_new_size()) {
    setup_executor_.release_setup();
    policy_.clear_observations();
  }

  const std::optional<Outcome> initial_outcome = checker_.check_initial_guess(rtol_, atol_);
  const Outcome outcome = classify_outcome(initial_outcome ? *initial_outcome : run_attempts());
  log_decision({has_solution(outcome) ? Action::done : Action::stop, get_candidate_index(),
                describe_outcome(outcome)});
  // The solution of an obliquely projected system can have a larger residual than x = 0.
  if (!has_solution(outcome) && null_space_.is_oblique() &&
      get_residual_norm() > iterate_.get_reference_norms().unscaled)
    iterate_.discard_guess();
  if (initial_outcome) return outcome;
  if (outcome == Outcome::unsolved || outcome == Outcome::out_of_memory)
    setup_executor_.release_setup();
  const std::int64_t run_iteration_count = get_iteration_count() - (has_projected_guess_ ? 1 : 0);
  // A solve that the projection has ended says nothing about the candidate.
  if (has_projected_guess_ && run_iteration_count == 0 && has_solution(outcome)) return outcome;
  guess_projector_.end_solve(has_solution(outcome), static_cast<double>(run_iteration_count),
                             policy_.estimate_iteration_products());
  coordinator_.end_solve(has_solution(outcome));
  return outcome;
}

Decision AdaptiveSolver::begin_attempts() {
  // `row_sum_excess` has this lower bound, which it attains if all sampled rows sum to zero.
  constexpr double kZeroRowSumExcess = -5.999;
  const SystemChanges& changes = iterate_.get_changes();
  if (changes.has_new_values && !changes.has_separate_operator) {
    policy_.record_applicability(
        !policy_.uses_candidate() ||
        iterate_.get_scaling().meets_requirements(
            costs_.get_ranking()->get_entry(get_candidate_index()).requirements));
  }
  Decision decision = coordinator_.decide_start(changes, get_remaining_digits());
  const advise::Ranking* const ranking =
      changes.has_separate_operator ? nullptr : costs_.get_ranking();
  null_space_.inspect_system(ranking != nullptr
                                 ? ranking->get_features()[features::Feature::row_sum_excess] <=
                                       kZeroRowSumExcess
                                 : !changes.has_inexact_operator);
  if (iterate_.get_projected_norm() > 0) rebase_criterion();
  return decision;
}

// Returns an outcome if the projection alone ends the solve.
std::optional<Outcome> AdaptiveSolver::project_guess(const Decision& decision) {
  // A smaller limit indicates a smoother, whose iterations must not be spent on the projection.
  constexpr std::int64_t kMinIterationLimit = 10;
  // An up-to-date factorisation takes one iteration from any guess, and is more accurate.
  if (policy_.is_exact_solve(decision) || !policy_.allows_projection() ||
      iterate_.get_changes().is_transposed || null_space_.is_oblique() ||
      run_executor_.get_max_iteration_count() < kMinIterationLimit)
    return std::nullopt;
  CheckResult check;
  if (guess_projector_.compute_correction(get_remaining_digits())) {
    // The null space may have changed since the earlier solves.
    if (backend_.has_null_space()) backend_.remove_null_space(iterate_.get_correction().data());
    check = checker_.check_projection();
  }
  has_projected_guess_ = check.reduction_factor > 0;
  const double digits = std::log10(std::clamp(check.reduction_factor, 1.0, 1e16));
  if (has_projected_guess_) {
    log_decision({Action::project, get_candidate_index(),
                  base::format("earlier solutions reduce the residual by {:.1f} digits", digits)});
  }
  guess_projector_.record_projection(digits, check.outcome.has_value());
  return check.outcome;
}

Outcome AdaptiveSolver::run_attempts() {
  Decision decision = begin_attempts();
  if (const std::optional<Outcome> outcome = project_guess(decision)) return *outcome;
  while (decision.action != Action::stop) {
    if (measure_inconsistency() > criterion_.get_target() &&
        criterion_.combine_norms(iterate_.get_norms()) <= criterion_.get_attainable_target())
      return Outcome::converged;
    if (decision.action == Action::set_up) run_executor_.begin_attempt();
    decision = setup_executor_.check_setup(std::move(decision), get_remaining_digits());
    log_decision(decision);
    if (const auto setup = setup_executor_.execute_setup(decision); !setup) {
      decision = request_fallback(setup.error());
      continue;
    }
    const RunSummary run = run_executor_.run_solver(decision.action == Action::refine);
    const CheckResult check = checker_.check_correction(run);
    const std::optional<Decision> next_decision =
        check.outcome ? review_outcome(*check.outcome) : std::nullopt;
    if (check.outcome && !next_decision) return *check.outcome;
    if (run_executor_.has_reached_iteration_limit()) return Outcome::iteration_limit;
    decision = next_decision ? *next_decision : diagnose_run(run, check);
  }
  return policy_.has_skipped_for_memory() && policy_.get_setup_count() == 0 ? Outcome::out_of_memory
                                                                            : Outcome::unsolved;
}

// Determines whether an unconverged run is continued with the same preconditioner or has failed.
Decision AdaptiveSolver::diagnose_run(const RunSummary& run, const CheckResult& check) {
  if (check.needs_scaling) {
    criterion_.tighten_scaled_target(iterate_.get_norms());
    return request_refinement("the row-scaled residual exceeds its tolerance");
  }
  const bool has_reported_convergence = run.termination == Termination::reported_convergence;
  const bool has_progressed = check.reduction_factor >= (has_reported_convergence ? 2 : 10);
  if (!has_progressed || !has_reported_convergence) {
    if (std::optional<Decision> decision = diagnose_singularity(run, check))
      return std::move(*decision);
  }
  if (run.termination == Termination::suspended)
    return request_refinement("the residual stagnates, but no inconsistency was found");
  if (run.termination == Termination::aborted)
    return request_fallback({.was_aborted = true, .reason = run.abort_reason});
  // After NaN or Inf, only the application's method is refined, because it has no fallback.
  const bool allows_refinement = run.allows_refinement && (!check.has_non_finite_residual ||
                                                           policy_.uses_application_method());
  if (has_progressed || allows_refinement) {
    if (!has_progressed) run_executor_.require_gcr();
    return request_refinement(has_reported_convergence
                                  ? "the true residual exceeds the tolerance"
                                  : "restart from the true residual after a breakdown");
  }
  const char* const failure_description =
      has_reported_convergence ? "failed to reduce the true residual" : "broke down";
  return request_fallback(
      {.was_aborted = false,
       .reason = base::format("{} {}", policy_.get_candidate_id(get_candidate_index()),
                              failure_description)});
}

Decision AdaptiveSolver::request_refinement(std::string reason) {
  return coordinator_.decide_refinement(std::move(reason), get_remaining_digits());
}

Decision AdaptiveSolver::request_fallback(const AttemptFailure& failure) {
  return coordinator_.decide_fallback(failure, get_remaining_digits());
}

double AdaptiveSolver::get_remaining_digits() const {
  return std::max(kMinDigits, std::log10(criterion_.combine_norms(iterate_.get_norms()) /
                                         criterion_.get_attainable_target()));
}

void AdaptiveSolver::log_decision(const Decision& decision) const {
  backend_.write_log_line(
      format_log_line(backend_.get_name(),
                      {solve_count_, get_iteration_count(), decision.action,
                       std::string(policy_.get_candidate_id(decision.index)), decision.reason}));
}

}  // namespace solver_advisor::solve
