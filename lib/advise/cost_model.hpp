#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "advise/candidate.hpp"
#include "advise/cost_estimate.hpp"

namespace solver_advisor::advise {

// Scores candidates for one matrix and one set of SolveParameters. It is not thread-safe.
class CostModel {
 public:
  virtual ~CostModel() = default;

  // Returns `candidates` sorted best first.
  [[nodiscard]] virtual std::vector<Candidate> rank_candidates(
      std::span<const Candidate> candidates) const = 0;
  // Removes the candidates that are predicted to exceed the memory limit. Throws if none remains.
  virtual void apply_memory_limit(std::vector<Candidate>& candidates) const = 0;
  // Returns one estimate for each candidate, including the interval and `risk`. A batch costs
  // little more than one candidate.
  [[nodiscard]] virtual std::vector<CostEstimate> estimate_costs(
      std::span<const Candidate> candidates) const = 0;
  // Returns the time of each phase and `risk_adjusted_seconds`. It is less accurate than
  // estimate_costs(), but cheap enough to call for every candidate during a solve.
  [[nodiscard]] virtual CostEstimate estimate_coarse_cost(const Candidate& candidate) const = 0;

  // Returns the features that favour `candidate` over `alternative`, the strongest first.
  [[nodiscard]] virtual std::vector<features::Feature> find_decisive_features(
      const Candidate& /*candidate*/, const Candidate& /*alternative*/) const {
    return {};
  }
  // Returns the candidate's slowdowns on the nearest training matrices that it was timed on;
  // kSlowdownCap for a run that failed or was stopped.
  [[nodiscard]] virtual std::vector<double> get_neighbour_slowdowns(
      const Candidate& /*candidate*/) const {
    return {};
  }
  // Returns whether the matrix is far from all training matrices.
  [[nodiscard]] virtual bool is_unfamiliar() const { return false; }
};

// Returns `items` in ascending order of `scores`, which has one value for each item. The sort is
// stable.
template <std::ranges::random_access_range Items, class Score>
[[nodiscard]] auto sort_by_score(const Items& items, const std::vector<Score>& scores) {
  std::vector<std::pair<Score, std::size_t>> order(scores.size());
  for (std::size_t index = 0; index < order.size(); ++index) order[index] = {scores[index], index};
  std::ranges::sort(order);
  std::vector<std::ranges::range_value_t<Items>> sorted;
  sorted.reserve(order.size());
  for (const auto& [score, index] : order) sorted.push_back(items[index]);
  return sorted;
}

[[nodiscard]] inline std::vector<std::size_t> get_model_indices(
    std::span<const Candidate> candidates) {
  return candidates | std::views::transform(&Candidate::model_index) |
         std::ranges::to<std::vector>();
}

}  // namespace solver_advisor::advise
