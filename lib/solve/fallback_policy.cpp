#include "solve/fallback_policy.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/format.hpp"
#include "solve/memory_policy.hpp"

namespace solver_advisor::solve {
namespace {

using config::Requirement;

// These constants were tuned on the generated systems, except for the finite element systems.

// A run is not aborted before this iteration.
constexpr double kMinIterationCount = 10;
// A factorisation or geometric multigrid shows its convergence rate sooner.
constexpr double kMinEarlyIterationCount = 4;
// An iterative method runs for at least this fraction of the alternative's estimated time.
constexpr double kMinRuntimeFraction = 0.05;
// A run that needs less than this fraction of its iterations so far is completed, because an abort
// would discard its preconditioner and count as a failure in later solves.
constexpr double kMinRemainingRatio = 0.5;
// A run is aborted if its remaining time exceeds this multiple of the alternative's time.
constexpr double kAbortRatio = 1.5;
// A run that needs less than this multiple of its estimated iterations is not compared with the
// alternatives.
constexpr double kToleratedIterationRatio = 1.2;
// This is the minimum weight of the residual history in a speculative or geometric attempt.
constexpr double kSpeculativeHistoryWeight = 0.6;
// A breakdown multiplies the cost of similar candidates by these factors.
constexpr double kFamilyPenalty = 4;
constexpr double kSharedAssumptionPenalty = 3;

// Returns whether the method requires definiteness, or is a factorisation without pivoting.
bool requires_stable_pivots(const config::CatalogueEntry& entry) {
  const config::Requirements& requirements = entry.requirements;
  return requirements.has(Requirement::definite) || requirements.has(Requirement::positive) ||
         (entry.solver_class == config::SolverClass::direct &&
          (requirements.has(Requirement::stored_diagonal) ||
           requirements.has(Requirement::nonzero_diagonal)));
}

}  // namespace

void FallbackPolicy::begin_solve(bool has_separate_operator) {
  has_separate_operator_ = has_separate_operator;
  records_.clear();
  speculative_index_.reset();
  iteration_ratio_ = run_iteration_ratio_ = 1;
  has_only_grid_failures_.reset();
}

FallbackPolicy::AttemptRecord& FallbackPolicy::get_record(std::size_t index) {
  records_.resize(costs_.size());
  return records_[index];
}

double FallbackPolicy::estimate_penalised_seconds(std::size_t index, double digits) {
  const AttemptRecord& record = get_record(index);
  if (std::isinf(record.penalty) || !costs_.is_eligible(index)) return base::kInfinity;
  const RevisedEstimate estimate = costs_.estimate_cost(index);
  if (record.iterations_per_digit) {
    return estimate.setup_seconds +
           *record.iterations_per_digit * digits * estimate.iteration_seconds;
  }
  const double sensitivity = estimate.family == Family::grid ? kGridSensitivity : 1;
  const double iteration_ratio =
      is_exact_solver(estimate)
          ? 1
          : std::pow(std::max(iteration_ratio_, run_iteration_ratio_), sensitivity);
  return record.penalty * estimate.risk_factor *
         (estimate.setup_seconds +
          iteration_ratio * estimate.estimate_iteration_count(digits) * estimate.iteration_seconds);
}

template <class Predicate>
FallbackPolicy::CandidateCost FallbackPolicy::find_cheapest(double digits,
                                                            const Predicate& is_allowed) {
  CandidateCost cheapest;
  for (std::size_t index = 0; index < costs_.size(); ++index) {
    const double seconds = estimate_penalised_seconds(index, digits);
    if (seconds < cheapest.seconds && !costs_.is_variant(index) && is_allowed(index))
      cheapest = {index, seconds};
  }
  return cheapest;
}

// The ranking counts a failure as ten times the best time, but a monitored run is aborted after a
// few iterations. An iterative attempt before a factorisation can therefore lower the expected
// time.
std::optional<std::size_t> FallbackPolicy::select_speculative(std::size_t top_index,
                                                              double digits) {
  constexpr std::size_t kMaxCandidateCount = 16;
  // For a faster factorisation, this comparison costs more than it saves.
  constexpr double kMinSetupSeconds = 1e-3;
  // These ratios of actual to estimated iterations are about equally likely.
  constexpr std::array kIterationRatios{1.0 / 3, 1.0, 3.0};
  const RevisedEstimate direct = costs_.estimate_cost(top_index);
  if (!direct.is_direct() || direct.setup_seconds < kMinSetupSeconds) return std::nullopt;
  // The training times lack the symbolic analysis, which can equal a 2D factorisation.
  const double direct_seconds = estimate_analysis_seconds(costs_, top_index) +
                                direct.setup_seconds + direct.iteration_seconds;
  CandidateCost cheapest{top_index, direct_seconds};
  for (std::size_t index = top_index; index < std::min(costs_.size(), kMaxCandidateCount);
       ++index) {
    if (!costs_.is_eligible(index) || costs_.is_variant(index)) continue;
    const RevisedEstimate iterative = costs_.estimate_cost(index);
    if (iterative.is_direct() || get_record(index).penalty > 1 ||
        costs_.get_observed_cost(index).failure_count > 0)
      continue;
    const double failure_seconds = iterative.setup_seconds +
                                   kMinIterationCount * iterative.iteration_seconds +
                                   (1 + kMinRuntimeFraction) * direct_seconds;
    double sum_seconds = 0;
    for (const double ratio : kIterationRatios) {
      sum_seconds +=
          std::min(failure_seconds,
                   iterative.setup_seconds + ratio * iterative.estimate_iteration_count(digits) *
                                                 iterative.iteration_seconds);
    }
    const double expected_seconds = std::lerp(sum_seconds / kIterationRatios.size(),
                                              failure_seconds, iterative.breakdown_probability);
    if (expected_seconds < cheapest.seconds) cheapest = {index, expected_seconds};
  }
  return cheapest.index == top_index ? std::nullopt : std::optional(cheapest.index);
}

std::optional<Decision> FallbackPolicy::select_first(double digits) {
  for (std::size_t index = 0; index < costs_.size(); ++index) {
    if (!costs_.is_eligible(index) || costs_.is_variant(index) ||
        costs_.get_observed_cost(index).failure_count > 0)
      continue;
    speculative_index_ = select_speculative(index, digits);
    if (!speculative_index_) return Decision{Action::set_up, index, "highest-ranked candidate"};
    return Decision{
        Action::set_up, *speculative_index_,
        base::format("iterative attempt before the direct solver {}", costs_.get_id(index))};
  }
  return select_fallback(digits).transform([](std::size_t index) {
    return Decision{Action::set_up, index, "every eligible candidate has failed in earlier solves"};
  });
}

std::optional<std::size_t> FallbackPolicy::select_fallback(double digits) {
  run_iteration_ratio_ = 1;
  speculative_index_.reset();
  const CandidateCost cheapest = find_cheapest(digits, [](std::size_t /*index*/) { return true; });
  if (std::isinf(cheapest.seconds)) return std::nullopt;
  // A failure of geometric multigrid predicts no other failure, so the selection restarts.
  if (has_only_grid_failures_.value_or(false))
    speculative_index_ = select_speculative(cheapest.index, digits);
  return speculative_index_.value_or(cheapest.index);
}

std::optional<std::string> FallbackPolicy::find_abort_reason(std::size_t index,
                                                             const Progress& progress) {
  const RevisedEstimate current = costs_.estimate_cost(index);
  const double count = progress.get_iteration_count();
  // Each retry of a candidate raises its thresholds, so two candidates cannot alternate endlessly.
  const int retry_factor = 1 << get_record(index).abort_count;
  const bool is_geometric = current.family == Family::grid;
  const double min_count =
      current.is_direct() || is_geometric ? kMinEarlyIterationCount : kMinIterationCount;
  if (count < min_count * retry_factor * retry_factor) return std::nullopt;

  const bool is_speculative = index == speculative_index_;
  const double digits = progress.get_total_digits();
  const double estimated_count = current.estimate_iteration_count(digits);
  const double remaining_count = progress.predict_remaining_iterations(
      estimated_count, is_speculative || is_geometric ? kSpeculativeHistoryWeight : 0);
  const double total_count = count + remaining_count;
  const bool is_within_limit = remaining_count < progress.remaining_iteration_limit;
  if (is_within_limit && total_count < kToleratedIterationRatio * estimated_count &&
      !is_speculative)
    return std::nullopt;

  // Algebraic methods often succeed where a grid does not.
  run_iteration_ratio_ = std::pow(total_count / estimated_count, is_geometric ? 0.5 : 1);
  run_iterations_per_digit_ = total_count / digits;
  const double remaining_digits = progress.get_remaining_digits();
  const CandidateCost alternative = find_cheapest(remaining_digits, [&](std::size_t other) {
    const RevisedEstimate estimate = costs_.estimate_cost(other);
    return other != index && (estimate.family != current.family || is_exact_solver(current)) &&
           estimate.estimate_iteration_count(remaining_digits) <=
               progress.remaining_iteration_limit;
  });
  const bool will_exceed_limit = !is_within_limit && count > progress.remaining_iteration_limit / 4;
  const bool is_alternative_faster =
      remaining_count * current.iteration_seconds >
          kAbortRatio * retry_factor * alternative.seconds &&
      (current.is_direct() ||
       (count * current.iteration_seconds > kMinRuntimeFraction * alternative.seconds &&
        remaining_count > kMinRemainingRatio * count));
  if (std::isinf(alternative.seconds) || !(will_exceed_limit || is_alternative_faster))
    return std::nullopt;
  return base::format("{} converges slowly: about {:.0f} more iterations estimated",
                      costs_.get_id(index), remaining_count);
}

bool FallbackPolicy::has_cheaper_alternative(std::size_t index, double digits) {
  const auto is_other = [&](std::size_t other) { return other != index; };
  return estimate_penalised_seconds(index, digits) >
         kAbortRatio * find_cheapest(digits, is_other).seconds;
}

void FallbackPolicy::record_failure(Family family) {
  has_only_grid_failures_ = has_only_grid_failures_.value_or(true) && family == Family::grid;
}

void FallbackPolicy::record_abort(std::size_t index) {
  const RevisedEstimate aborted = costs_.estimate_cost(index);
  if (is_exact_solver(aborted)) return record_breakdown(index);
  record_failure(aborted.family);
  if (aborted.family != Family::grid)
    iteration_ratio_ = std::max(iteration_ratio_, run_iteration_ratio_);
  for (std::size_t other = 0; other < costs_.size(); ++other) {
    if (costs_.estimate_cost(other).family == aborted.family)
      get_record(other).penalty *= 2 * std::sqrt(iteration_ratio_);
  }
  // A retry discards the Krylov subspace, so it converges more slowly than the aborted run would.
  get_record(index).iterations_per_digit = 2 * run_iterations_per_digit_;
  get_record(index).abort_count += 1;
}

void FallbackPolicy::record_breakdown(std::size_t index) {
  const advise::Ranking& ranking = *costs_.get_ranking();
  const auto get_package = [&](std::size_t position) {
    return ranking.get_config(position).get_factor_value("mat_solver_type");
  };
  const Family family = costs_.estimate_cost(index).family;
  record_failure(family);
  for (std::size_t other = 0; other < costs_.size(); ++other) {
    const bool is_same_family =
        costs_.estimate_cost(other).family == family &&
        (family != Family::direct || get_package(other) == get_package(index));
    const bool shares_assumption = family != Family::grid &&
                                   requires_stable_pivots(ranking.get_entry(index)) &&
                                   requires_stable_pivots(ranking.get_entry(other));
    get_record(other).penalty *=
        (is_same_family ? kFamilyPenalty : 1) * (shares_assumption ? kSharedAssumptionPenalty : 1);
  }
  get_record(index).penalty = base::kInfinity;
  get_record(index).has_broken_down = true;
}

void FallbackPolicy::exclude_family(Family family) {
  for (std::size_t index = 0; index < costs_.size(); ++index) {
    if (costs_.estimate_cost(index).family == family) get_record(index).penalty = base::kInfinity;
  }
}

void FallbackPolicy::record_success(std::size_t successful_index) {
  costs_.get_observed_cost(successful_index).skip_count = 0;
  for (std::size_t index = 0; index < records_.size(); ++index) {
    const AttemptRecord& record = records_[index];
    if (index == successful_index || !(std::isinf(record.penalty) || record.abort_count > 0))
      continue;
    ObservedCost& observed = costs_.get_observed_cost(index);
    if (record.has_broken_down || record.abort_count > 0) {
      observed.record_failure();
    } else {
      observed.failure_count += 1;
    }
  }
}

}  // namespace solver_advisor::solve
