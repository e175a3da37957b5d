#include "advise/paper_cost_model.hpp"

#include <cmath>

#include "advise/paper_method.hpp"

namespace solver_advisor::advise {

std::vector<Candidate> rank_by_preference(std::span<const Candidate> candidates,
                                          std::span<const std::size_t> preferred_indices) {
  std::vector<std::pair<double, std::ptrdiff_t>> scores;
  scores.reserve(candidates.size());
  for (const Candidate& candidate : candidates) {
    scores.emplace_back(
        candidate.extrapolation_penalty,
        std::ranges::find(preferred_indices, candidate.model_index) - preferred_indices.begin());
  }
  return sort_by_score(candidates, scores);
}

PaperCostModel::PaperCostModel(const model::Model& model, const features::Features& features,
                               bool uses_advanced_features,
                               std::unique_ptr<const CostModel> estimator)
    : estimator_(std::move(estimator)) {
  // The space with the domain features applies only if the hints provide those that it selected.
  const bool has_hints = !std::isnan(features[features::Feature::nodes]);
  for (const bool has_domain : {has_hints, false}) {
    const model::PerformanceSpace& space =
        model.spaces[FeatureSet{uses_advanced_features, has_domain}.get_index()];
    if (!can_embed(space, features)) continue;
    voted_indices_ = vote_in_performance_space(space, features);
    return;
  }
}

}  // namespace solver_advisor::advise
