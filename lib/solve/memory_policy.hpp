#pragma once

#include <optional>
#include <string>

#include "solve/candidate_costs.hpp"

// These functions decide whether the setup of a candidate fits in memory.
namespace solver_advisor::solve {

// Both values are totals over all ranks, and are infinite if they impose no bound.
struct MemoryBudget {
  double available_bytes = base::kInfinity;
  // This is the memory limit of the request.
  double limit_bytes = base::kInfinity;

  [[nodiscard]] bool is_bounded() const;
  // Returns the largest memory estimate that satisfies the safety factors on both values.
  [[nodiscard]] double get_max_estimate_bytes() const;
  // Returns the bound for CandidateCostTable::set_available_bytes().
  [[nodiscard]] double get_eligibility_bytes() const;
};

// Returns whether the setup can be large enough to justify a query of the available memory.
[[nodiscard]] bool needs_memory_query(CandidateCostTable& costs, std::size_t index);

// Returns the cost above which the worst case of a setup requires a symbolic analysis.
[[nodiscard]] advise::SetupLimits compute_analysis_threshold(CandidateCostTable& costs,
                                                             std::size_t index,
                                                             const MemoryBudget& budget);

// Returns the time of the symbolic analysis that the setup of a direct solver still needs, or 0.
[[nodiscard]] double estimate_analysis_seconds(CandidateCostTable& costs, std::size_t index);

// Returns a reason to skip the setup if it may exceed `budget`.
[[nodiscard]] std::optional<std::string> find_memory_skip_reason(CandidateCostTable& costs,
                                                                 std::size_t index,
                                                                 const MemoryBudget& budget);

}  // namespace solver_advisor::solve
