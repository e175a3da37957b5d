#pragma once

#include "advise/cost_model.hpp"
#include "advise/request.hpp"

namespace solver_advisor::advise {

// The cost model for a model file of format 1, which has only forests and predicts only the total
// time of one solve.
class ForestCostModel final : public CostModel {
 public:
  // Throws if `parameters` have a memory limit or several right-hand sides.
  ForestCostModel(const LoadedModel& loaded, const features::Features& features,
                  const SolveParameters& parameters);

  [[nodiscard]] std::vector<Candidate> rank_candidates(
      std::span<const Candidate> candidates) const override;
  // Does nothing, because the constructor rejects a memory limit.
  void apply_memory_limit(std::vector<Candidate>& /*candidates*/) const override {}
  [[nodiscard]] std::vector<CostEstimate> estimate_costs(
      std::span<const Candidate> candidates) const override;
  [[nodiscard]] CostEstimate estimate_coarse_cost(const Candidate& candidate) const override;

 private:
  [[nodiscard]] std::vector<float> predict_with(const ml::Forest& forest,
                                                std::span<const Candidate> candidates) const;
  [[nodiscard]] std::vector<double> predict_log_slowdowns(
      std::span<const Candidate> candidates) const;

  const LoadedModel& loaded_;
  double nonzero_count_;
  std::vector<float> inputs_;
};

}  // namespace solver_advisor::advise
