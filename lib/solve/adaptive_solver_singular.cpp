// This file holds AdaptiveSolver's handling of singular systems, which determines the outcome.

#include <algorithm>
#include <cmath>
#include <utility>

#include "solve/adaptive_solver.hpp"

namespace solver_advisor::solve {
namespace {

const char* get_default_description(Outcome outcome) {
  switch (outcome) {
    case Outcome::converged:
      return "the true residual passes the convergence test";
    case Outcome::stopped:
      return "stopped by the application's convergence test";
    case Outcome::iteration_limit:
      return "the iteration limit is reached";
    case Outcome::rounding_limit:
      return "the tolerance is below the attainable accuracy, which rounding errors limit";
    case Outcome::not_finite:
      return "the matrix, the right-hand side or the initial guess contains NaN or Inf";
    case Outcome::out_of_memory:
      return "no candidate fits in memory";
    case Outcome::least_squares:
      return "the true residual passes the convergence test, except for its component in the "
             "attached "
             "null space";
    case Outcome::inconsistent:
    case Outcome::unsolved:
      break;
  }
  return "every attempt has failed; the matrix may be singular";
}

}  // namespace

// Returns a decision if singularity explains why the run has not converged.
std::optional<Decision> AdaptiveSolver::diagnose_singularity(const RunSummary& run,
                                                             const CheckResult& check) {
  if (run.iteration_count > 0) {
    if (std::optional<Decision> decision = try_projection()) return decision;
  }
  const int previous_count = null_space_.get_null_vector_count();
  if (check.has_finite_correction && proves_inconsistency(iterate_.get_correction(), run))
    return Decision{Action::stop, kApplicationMethod, ""};
  if (null_space_.get_null_vector_count() > previous_count) return recover_from_null_vector();
  return std::nullopt;
}

// Returns the next decision, or std::nullopt if `outcome` is final.
std::optional<Decision> AdaptiveSolver::review_outcome(Outcome outcome) {
  if (outcome == Outcome::stopped) return std::nullopt;
  if (null_space_.try_ending_oblique_projection()) {
    checker_.clear_acceptance();
    return request_refinement("the true residual exceeds the tolerance without the projection");
  }
  if (outcome != Outcome::rounding_limit || is_solution_determined()) return std::nullopt;
  checker_.clear_acceptance();
  const bool is_inconsistent = iterate_.get_scaling().is_operator_symmetric();
  iterate_.discard_guess();
  criterion_ = iterate_.make_criterion(rtol_, atol_);
  if (std::optional<Decision> decision = try_projection()) return decision;
  if (is_inconsistent) return Decision{Action::stop, kApplicationMethod, ""};
  return recover_from_null_vector();
}

// Returns a refinement if a null space is found that can be projected out of the residual.
std::optional<Decision> AdaptiveSolver::try_projection() {
  if (iterate_.get_changes().has_inexact_operator || !null_space_.inspect_after_failure())
    return std::nullopt;
  // The attempt without the projection may have grown x along a null vector.
  iterate_.discard_guess();
  criterion_ = iterate_.make_criterion(rtol_, atol_);
  rebase_criterion();
  return request_refinement("the matrix is singular; the residual is projected onto its range");
}

// A large inconsistent component of b must not loosen the tolerance for the consistent component.
void AdaptiveSolver::rebase_criterion() {
  checker_.clear_acceptance();
  const double unprojected_target = criterion_.get_target();
  if (!null_space_.uses_attached_space() || iterate_.get_projected_norm() <= unprojected_target)
    return;
  iterate_.project_reference();
  criterion_ = iterate_.make_criterion(rtol_, std::min(atol_, unprojected_target));
}

// On an inconsistent system, CG diverges along a null vector. Solving the consistent system
// A e = A z removes the other components of z at the cost of about one solve.
void AdaptiveSolver::isolate_null_vector(Vector& z, const RunSummary& run) {
  constexpr std::int64_t kIterationRatio = 8;
  constexpr double kRoundingRatio = 10;
  Vector product = allocate_vector(backend_.get_communicator(), z.size());
  Vector range_component = allocate_vector(backend_.get_communicator(), z.size());
  backend_.multiply_vector(z.data(), product.data());
  const double target =
      kRoundingRatio * kUnitRoundoff * iterate_.get_scaling().estimate_term_norms(z).unscaled;
  run_executor_.solve_auxiliary_system(product, range_component, target,
                                       kIterationRatio * (run.iteration_count + 1));
  add_scaled(z, z.data(), -1, range_component.data());
}

// For a symmetric matrix, no x can remove the component of the residual along a null vector.
bool AdaptiveSolver::proves_inconsistency(Vector& z, const RunSummary& run) {
  if (iterate_.get_changes().has_inexact_operator) return false;
  if (!null_space_.is_null_vector(z)) {
    if (run.uses_gcr || has_isolated_null_vector_ || !null_space_.is_near_null_vector(z) ||
        !iterate_.get_scaling().is_operator_symmetric())
      return false;
    has_isolated_null_vector_ = true;
    isolate_null_vector(z, run);
    if (!null_space_.is_null_vector(z)) return false;
  }
  null_space_.record_null_vector();
  return null_space_.measure_residual_along(z) >
             std::max(criterion_.get_target(),
                      kNegligibleResidual * iterate_.get_reference_norms().unscaled) &&
         iterate_.get_scaling().is_operator_symmetric();
}

// Without symmetry, a null vector does not prove that b is inconsistent: an iterative method may
// find a solution where a factorisation amplifies the null vector.
Decision AdaptiveSolver::recover_from_null_vector() {
  if (null_space_.get_null_vector_count() == kConclusiveNullVectorCount)
    policy_.exclude_factorisations();
  return request_fallback(
      {.was_aborted = false, .reason = "the iterate has diverged along a null vector"});
}

// An inconsistent b also yields a residual at rounding level once x has diverged along a null
// vector. The next correction would then be a null vector too.
bool AdaptiveSolver::is_solution_determined() {
  if (criterion_.compute_relative_norm(iterate_.get_norms()) <= kNegligibleResidual) return true;
  Vector& z = iterate_.get_correction();
  if (!backend_.apply_preconditioner(iterate_.get_residual().data(), z.data())) mark_breakdown(z);
  if (!null_space_.is_null_vector(z)) return true;
  null_space_.record_null_vector();
  return false;
}

double AdaptiveSolver::measure_inconsistency() const {
  return criterion_.measure_part(iterate_.get_projected_part());
}

Outcome AdaptiveSolver::classify_outcome(Outcome outcome) {
  if ((outcome == Outcome::iteration_limit || outcome == Outcome::unsolved) &&
      checker_.meets_relaxed_criterion())
    outcome = Outcome::converged;
  const double target = criterion_.get_target();
  const double inconsistency = measure_inconsistency();
  if (outcome == Outcome::stopped || inconsistency <= kMaxInconsistencyFraction * target ||
      (has_solution(outcome) && std::hypot(iterate_.get_norms().unscaled, inconsistency) <= target))
    return outcome;
  if (iterate_.get_projected_part().is_rounding_error())
    return has_solution(outcome) ? Outcome::rounding_limit : outcome;
  if (null_space_.is_covered_by_attached_space())
    return has_solution(outcome) ? Outcome::least_squares : outcome;
  // If only a subspace of the null space is known, the projected system is inconsistent too.
  const bool is_explained = has_solution(outcome) ||
                            (!null_space_.is_oblique() && null_space_.get_null_vector_count() == 0);
  return is_explained ? Outcome::inconsistent : outcome;
}

std::string AdaptiveSolver::describe_outcome(Outcome outcome) const {
  if (outcome == Outcome::inconsistent) return null_space_.describe_inconsistency();
  const bool has_failed = outcome == Outcome::unsolved || outcome == Outcome::iteration_limit;
  if (has_failed && null_space_.get_null_vector_count() > 0)
    return "the matrix is singular to working precision and the right-hand side is outside its "
           "range, as for a structure without supports or a missing boundary condition";
  std::string description = get_default_description(outcome);
  if (has_failed && policy_.has_skipped_for_memory())
    description += ", and other candidates need more memory";
  return description;
}

}  // namespace solver_advisor::solve
