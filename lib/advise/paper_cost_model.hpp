#pragma once

#include <memory>

#include "advise/cost_model.hpp"

namespace solver_advisor::advise {

// Returns the candidates of `preferred_indices` first, in that order, and then the others in their
// given order. Candidates with a larger extrapolation penalty come last regardless.
[[nodiscard]] std::vector<Candidate> rank_by_preference(
    std::span<const Candidate> candidates, std::span<const std::size_t> preferred_indices);

// Ranks by the vote of Yeom et al. (2016). The vote predicts no costs, so those come from
// `estimator`.
class PaperCostModel final : public CostModel {
 public:
  PaperCostModel(const model::Model& model, const features::Features& features,
                 bool uses_advanced_features, std::unique_ptr<const CostModel> estimator);

  [[nodiscard]] std::vector<Candidate> rank_candidates(
      std::span<const Candidate> candidates) const override {
    return rank_by_preference(candidates, voted_indices_);
  }
  void apply_memory_limit(std::vector<Candidate>& candidates) const override {
    estimator_->apply_memory_limit(candidates);
  }
  [[nodiscard]] std::vector<CostEstimate> estimate_costs(
      std::span<const Candidate> candidates) const override {
    return estimator_->estimate_costs(candidates);
  }
  [[nodiscard]] CostEstimate estimate_coarse_cost(const Candidate& candidate) const override {
    return estimator_->estimate_coarse_cost(candidate);
  }
  [[nodiscard]] std::vector<double> get_neighbour_slowdowns(
      const Candidate& candidate) const override {
    return estimator_->get_neighbour_slowdowns(candidate);
  }
  [[nodiscard]] bool is_unfamiliar() const override { return estimator_->is_unfamiliar(); }

 private:
  std::vector<std::size_t> voted_indices_;
  std::unique_ptr<const CostModel> estimator_;
};

}  // namespace solver_advisor::advise
