#include "advise/forest_cost_model.hpp"

#include <cmath>

#include "base/error.hpp"
#include "ml/sigmoid.hpp"

namespace solver_advisor::advise {

ForestCostModel::ForestCostModel(const LoadedModel& loaded, const features::Features& features,
                                 const SolveParameters& parameters)
    : loaded_(loaded),
      nonzero_count_(features[features::Feature::nonzeros]),
      inputs_(loaded.compute_inputs(features)) {
  if (parameters.right_hand_side_count > 1 || std::isfinite(parameters.memory_limit_bytes)) {
    base::throw_error(base::ErrorCode::invalid_model,
                      "a model of format 1 supports neither a memory limit nor several right-hand "
                      "sides. Train it again from its tables.");
  }
}

std::vector<float> ForestCostModel::predict_with(const ml::Forest& forest,
                                                 std::span<const Candidate> candidates) const {
  return forest.predict_rows(loaded_.make_forest_inputs(inputs_, get_model_indices(candidates)),
                             loaded_.get_forest_input_count());
}

std::vector<double> ForestCostModel::predict_log_slowdowns(
    std::span<const Candidate> candidates) const {
  std::vector<double> log_slowdowns(candidates.size());
  std::ranges::transform(candidates, predict_with(loaded_.model.forests.slowdown, candidates),
                         log_slowdowns.begin(), [](const Candidate& candidate, double predicted) {
                           return predicted + candidate.extrapolation_penalty;
                         });
  return log_slowdowns;
}

std::vector<Candidate> ForestCostModel::rank_candidates(
    std::span<const Candidate> candidates) const {
  return sort_by_score(candidates, predict_log_slowdowns(candidates));
}

std::vector<CostEstimate> ForestCostModel::estimate_costs(
    std::span<const Candidate> candidates) const {
  const model::BoostedForests& forests = loaded_.model.forests;
  const double best_seconds =
      nonzero_count_ * std::exp(forests.best_time.predict_rows(inputs_, inputs_.size()).front());
  std::vector<CostEstimate> estimates(candidates.size());
  std::ranges::transform(predict_log_slowdowns(candidates), predict_with(forests.risk, candidates),
                         estimates.begin(), [&](double log_slowdown, double log_odds) {
                           return CostEstimate{.seconds = best_seconds * std::exp(log_slowdown),
                                               .risk = ml::compute_sigmoid<double>(log_odds)};
                         });
  return estimates;
}

// Divides the total among the phases in typical proportions.
CostEstimate ForestCostModel::estimate_coarse_cost(const Candidate& candidate) const {
  const bool is_direct = candidate.entry->solver_class == config::SolverClass::direct;
  CostEstimate estimate = estimate_costs({&candidate, 1}).front();
  estimate.risk_adjusted_seconds = estimate.seconds;
  estimate.setup_seconds = (is_direct ? 0.9 : 0.3) * estimate.seconds;
  estimate.numeric_setup_seconds =
      loaded_.model.numeric_setup_fractions[candidate.model_index] * estimate.setup_seconds;
  estimate.iteration_count = is_direct ? 1 : 50;
  estimate.iteration_seconds =
      (estimate.seconds - estimate.setup_seconds) / estimate.iteration_count;
  estimate.memory_bytes = 0;
  estimate.breakdown_probability = estimate.risk;
  return estimate;
}

}  // namespace solver_advisor::advise
