#include "solve/memory_policy.hpp"

#include <algorithm>
#include <cmath>

#include "base/format.hpp"

namespace solver_advisor::solve {
namespace {

constexpr double kMinSafetyFactor = CandidateCostTable::kMemorySafetyFactor;
constexpr double kMaxSafetyFactor = 4;

}  // namespace

bool MemoryBudget::is_bounded() const {
  return std::isfinite(available_bytes) || std::isfinite(limit_bytes);
}

double MemoryBudget::get_max_estimate_bytes() const {
  return std::min(available_bytes / kMinSafetyFactor,
                  limit_bytes / advise::kMemoryLimitSafetyFactor);
}

double MemoryBudget::get_eligibility_bytes() const {
  return std::min(available_bytes, kMinSafetyFactor * limit_bytes);
}

bool needs_memory_query(CandidateCostTable& costs, std::size_t index) {
  // Any process that can run PETSc can allocate this much.
  constexpr double kGuaranteedBytes = 8e6;
  const advise::CostEstimate worst_case =
      costs.get_setup_analysis().estimate_worst_case(costs.get_ranking()->get_config(index));
  return !(kMinSafetyFactor *
               std::max(costs.estimate_cost(index).memory_bytes, worst_case.memory_bytes) <=
           kGuaranteedBytes);
}

advise::SetupLimits compute_analysis_threshold(CandidateCostTable& costs, std::size_t index,
                                               const MemoryBudget& budget) {
  // The worst case must exceed both this multiple of the estimated time and kMinSeconds.
  constexpr double kMaxOverrunRatio = 3;
  constexpr double kMinSeconds = 0.01;
  return {std::max(kMinSeconds, kMaxOverrunRatio * costs.estimate_cost(index).setup_seconds),
          budget.get_max_estimate_bytes()};
}

double estimate_analysis_seconds(CandidateCostTable& costs, std::size_t index) {
  // One rank orders the whole graph, which takes about as long as this many serial products.
  constexpr double kProductCount = 300;
  const advise::Ranking& ranking = *costs.get_ranking();
  if (!costs.get_setup_analysis().can_exceed(ranking.get_config(index),
                                             compute_analysis_threshold(costs, index, {})))
    return 0;
  return kProductCount * costs.estimate_product_seconds() *
         ranking.get_features()[features::Feature::ranks];
}

std::optional<std::string> find_memory_skip_reason(CandidateCostTable& costs, std::size_t index,
                                                   const MemoryBudget& budget) {
  const advise::Ranking& ranking = *costs.get_ranking();
  const advise::CostEstimate& estimate = ranking.get_estimate(index);
  const double safety_factor = std::clamp(estimate.high_memory_bytes / estimate.memory_bytes,
                                          kMinSafetyFactor, kMaxSafetyFactor);
  const double upper_bytes = safety_factor * estimate.memory_bytes;
  const double bytes =
      std::max(estimate.memory_bytes,
               costs.get_setup_analysis().get_cost(ranking.get_config(index)).memory_bytes);
  if (!(bytes > budget.get_max_estimate_bytes() || upper_bytes > budget.available_bytes))
    return std::nullopt;
  return base::format("the setup may need {:.3g} bytes of memory, but {:.3g} are available",
                      std::max(advise::kMemoryLimitSafetyFactor * bytes, upper_bytes),
                      std::min(budget.available_bytes, budget.limit_bytes));
}

}  // namespace solver_advisor::solve
