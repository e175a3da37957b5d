#include "advise/network_cost_model.hpp"

#include <algorithm>
#include <cmath>

#include <map>

#include "advise/model_inputs.hpp"
#include "advise/paper_method.hpp"
#include "advise/training_index.hpp"
#include "advise/units.hpp"
#include "advise/work_correction.hpp"
#include "base/error.hpp"
#include "ml/sigmoid.hpp"

namespace solver_advisor::advise {

using enum model::Cost;
using enum model::Head;

NetworkCostModel::NetworkCostModel(const LoadedModel& loaded, const features::Features& features,
                                   const SolveParameters& parameters,
                                   const AblationOptions& ablation)
    : loaded_(loaded), outputs_(loaded, features), parameters_(parameters), ablation_(ablation) {
  if (!config::is_for_petsc(loaded.catalogue) &&
      (parameters.right_hand_side_count > 1 || std::isfinite(parameters.memory_limit_bytes) ||
       parameters.is_iterative_only)) {
    base::throw_error(base::ErrorCode::invalid_model,
                      "a model of an application's own solvers predicts only their total times. "
                      "Request no memory limit, one right-hand side, and not only iterative "
                      "methods.");
  }
}

bool NetworkCostModel::matches_training_parameters() const {
  return parameters_.rtol == loaded_.model.rtol && parameters_.right_hand_side_count == 1 &&
         parameters_.rank_count <= loaded_.model.max_rank_count;
}

LogCosts NetworkCostModel::get_coarse_costs(const Candidate& candidate) const {
  const WorkEstimate* const work = candidate.work;
  if (work == nullptr) return outputs_.get_network_costs(candidate.model_index);
  const double log_speed_up = estimate_log_speed_up(outputs_.get_features());
  const WorkOutputs outputs = to_work_outputs(*work);
  return {outputs[kSetup] - log_speed_up, outputs[kIterationTime] - log_speed_up,
          outputs[kIterationCount], outputs[kMemory]};
}

double NetworkCostModel::get_breakdown_probability(const Candidate& candidate) const {
  return candidate.work != nullptr
             ? candidate.work->breakdown_probability
             : ml::compute_sigmoid<double>(outputs_.get_head(candidate.model_index, kBreakdown));
}

double NetworkCostModel::compute_ranking_score(const Candidate& candidate) const {
  // The weight of the slowdown that the cost heads imply; the slowdown head gets the rest.
  constexpr double kCostWeight = 0.4;
  const std::size_t index = candidate.model_index;
  const double log_cap = std::log(kSlowdownCap);
  const LogCosts costs = get_coarse_costs(candidate);
  const auto compute_log_spmv_count = [&](const SolveParameters& parameters) {
    return std::log(
        convert_log_costs(costs, parameters, *candidate.config, outputs_.get_features(), 1)
            .seconds);
  };
  const double log_training_cost = compute_log_spmv_count({.rtol = loaded_.model.rtol});
  const double log_adjustment =
      matches_training_parameters() ? 0 : compute_log_spmv_count(parameters_) - log_training_cost;
  const double implied_log_slowdown = log_training_cost - outputs_.get_log_best_spmv_count() +
                                      2 * log_cap * get_breakdown_probability(candidate);
  if (candidate.work != nullptr) return implied_log_slowdown + log_adjustment;
  // The slowdown head saturates at the cap, so only the cost heads order candidates beyond it.
  return std::lerp(outputs_.get_head(index, kSlowdown), std::min(implied_log_slowdown, log_cap),
                   kCostWeight) +
         std::max(0.0, implied_log_slowdown - log_cap) + log_adjustment +
         candidate.extrapolation_penalty;
}

double NetworkCostModel::estimate_regret(std::span<const Candidate> candidates) const {
  std::vector<double> scores(candidates.size());
  std::ranges::transform(candidates, scores.begin(), [&](const Candidate& candidate) {
    return matches_training_parameters() && candidate.work == nullptr
               ? outputs_.get_head(candidate.model_index, kSlowdown) +
                     candidate.extrapolation_penalty
               : compute_ranking_score(candidate);
  });
  const auto best_score = std::ranges::min_element(scores);
  // A larger slowdown is mostly due to missing packages, and no feature can remove it.
  constexpr double kMinLogSlowdown = 0.02;
  constexpr double kMaxLogSlowdown = 0.5;
  const Candidate& best = candidates[best_score - scores.begin()];
  // A later stage does not change a WorkEstimate, and matters only if the catalogue is close to it.
  const double avoidable_log_slowdown =
      std::clamp(best.work != nullptr ? kMaxLogSlowdown + *best_score
                                      : outputs_.get_head(best.model_index, kSlowdown),
                 kMinLogSlowdown, kMaxLogSlowdown);
  return std::exp(outputs_.get_log_best_spmv_count() + *best_score) *
         -std::expm1(-avoidable_log_slowdown);
}

std::vector<Candidate> NetworkCostModel::rank_candidates(
    std::span<const Candidate> candidates) const {
  std::vector<double> scores(candidates.size());
  if (ablation_.ranks_by_estimates) {
    std::ranges::transform(
        candidates, estimate_costs(candidates), scores.begin(),
        [](const Candidate& candidate, const CostEstimate& estimate) {
          return std::log(estimate.seconds * std::lerp(1.0, kSlowdownCap, estimate.risk)) +
                 candidate.extrapolation_penalty;
        });
    return sort_by_score(candidates, scores);
  }
  std::ranges::transform(candidates, scores.begin(), [&](const Candidate& candidate) {
    return compute_ranking_score(candidate);
  });
  if (is_unfamiliar()) {
    const std::vector<float> log_odds =
        outputs_.predict_with(loaded_.model.forests.risk, get_model_indices(candidates));
    for (std::size_t row = 0; row < scores.size(); ++row)
      scores[row] +=
          candidates[row].work == nullptr ? ml::compute_sigmoid<double>(log_odds[row]) : 0;
  }
  if (ablation_.uses_vote) {
    constexpr double kVoteBonus = 0.1;
    const std::size_t voted_index =
        vote_in_performance_space(loaded_.model.spaces[0], outputs_.get_features()).front();
    for (std::size_t row = 0; row < scores.size(); ++row)
      scores[row] -= candidates[row].entry == &loaded_.catalogue[voted_index] ? kVoteBonus : 0;
  }
  return sort_by_score(candidates, scores);
}

void NetworkCostModel::apply_memory_limit(std::vector<Candidate>& candidates) const {
  if (std::isinf(parameters_.memory_limit_bytes)) return;
  const std::vector<float> corrections = outputs_.predict_with(
      loaded_.model.forests.corrections[kMemory], get_model_indices(candidates));
  std::vector<Candidate> accepted;
  double min_bytes = base::kInfinity;
  for (const auto [candidate, correction] : std::views::zip(candidates, corrections)) {
    const double bytes = kMemoryLimitSafetyFactor * estimate_matrix_bytes(outputs_.get_features()) *
                         std::exp(get_coarse_costs(candidate)[kMemory] +
                                  (candidate.work == nullptr ? correction : 0));
    min_bytes = std::min(min_bytes, bytes);
    if (bytes <= parameters_.memory_limit_bytes) accepted.push_back(candidate);
  }
  if (accepted.empty()) {
    base::throw_error(base::ErrorCode::invalid_argument,
                      "no candidate is sure to fit in the memory limit of {:.3g} bytes; the "
                      "smallest may need {:.3g}. Raise the memory limit.",
                      parameters_.memory_limit_bytes, min_bytes);
  }
  candidates = std::move(accepted);
}

CostEstimate NetworkCostModel::make_estimate(const Candidate& candidate, const LogCosts& costs,
                                             double spmv_seconds) const {
  const features::Features& features = outputs_.get_features();
  CostEstimate estimate =
      convert_log_costs(costs, parameters_, *candidate.config, features, spmv_seconds);
  const WorkEstimate* const work = candidate.work;
  estimate.numeric_setup_seconds =
      estimate.setup_seconds * (work != nullptr
                                    ? work->numeric_setup_spmv_count / work->setup_spmv_count
                                    : loaded_.model.numeric_setup_fractions[candidate.model_index]);
  estimate.memory_bytes = estimate_matrix_bytes(features) * std::exp(costs[kMemory]);
  return estimate;
}

std::vector<CostEstimate> NetworkCostModel::estimate_costs(
    std::span<const Candidate> candidates) const {
  const model::BoostedForests& forests = loaded_.model.forests;
  const std::vector<std::size_t> indices = get_model_indices(candidates);
  std::vector<float> interval_inputs;
  for (const std::size_t index : indices)
    outputs_.append_interval_inputs(index, get_nearest_neighbour_distance(), interval_inputs);
  const auto predict_interval_factors = [&](const ml::Forest& forest) {
    std::vector<float> factors = forest.predict_rows(interval_inputs, model::kIntervalInputCount);
    for (float& factor : factors) factor = std::exp(std::clamp(factor, 0.05F, 10.0F));
    return factors;
  };
  const std::vector<float> time_factors = predict_interval_factors(forests.interval);
  const std::vector<float> memory_factors = predict_interval_factors(forests.memory_interval);
  const std::vector<LogCosts> costs = outputs_.compute_corrected_costs(indices);
  const std::vector<float> log_odds = outputs_.predict_with(forests.risk, indices);
  const double spmv_seconds = get_spmv_seconds();
  std::vector<CostEstimate> estimates(candidates.size());
  for (const auto [row, estimate] : std::views::enumerate(estimates)) {
    const Candidate& candidate = candidates[row];
    const bool is_learnt = candidate.work == nullptr;
    estimate = make_estimate(candidate, is_learnt ? costs[row] : get_coarse_costs(candidate),
                             spmv_seconds);
    // Tables of the application's solvers hold only total times.
    if (!config::is_for_petsc(loaded_.catalogue)) estimate = {.seconds = estimate.seconds};
    const double time_factor = is_learnt ? time_factors[row] : candidate.work->time_interval_factor;
    estimate.low_seconds = estimate.seconds / time_factor;
    estimate.high_seconds = estimate.seconds * time_factor;
    const double memory_factor =
        is_learnt ? memory_factors[row] : candidate.work->memory_interval_factor;
    estimate.low_memory_bytes = estimate.memory_bytes / memory_factor;
    estimate.high_memory_bytes = estimate.memory_bytes * memory_factor;
    estimate.risk = is_learnt ? ml::compute_sigmoid<double>(log_odds[row])
                              : get_breakdown_probability(candidate);
  }
  return estimates;
}

CostEstimate NetworkCostModel::estimate_coarse_cost(const Candidate& candidate) const {
  const double spmv_seconds = get_spmv_seconds();
  CostEstimate estimate = make_estimate(candidate, get_coarse_costs(candidate), spmv_seconds);
  estimate.breakdown_probability = get_breakdown_probability(candidate);
  estimate.risk_adjusted_seconds = spmv_seconds * std::exp(outputs_.get_log_best_spmv_count() +
                                                           compute_ranking_score(candidate));
  return estimate;
}

double NetworkCostModel::get_spmv_seconds() const {
  const features::Features& features = outputs_.get_features();
  if (parameters_.spmv_costs) return estimate_spmv_seconds(*parameters_.spmv_costs, features);
  const std::vector<double>& stored = loaded_.model.spmv_costs;
  return estimate_spmv_seconds(stored.empty()
                                   ? spmv::get_local_cost_parameters()
                                   : spmv::SpmvCostParameters{stored[0], stored[1], stored[2]},
                               features);
}

std::vector<features::Feature> NetworkCostModel::find_decisive_features(
    const Candidate& candidate, const Candidate& alternative) const {
  if (candidate.work != nullptr || alternative.work != nullptr) return {};
  // Features of one property are correlated, so their attributions are summed.
  struct PropertyAttribution {
    double sum = 0;
    std::size_t strongest_input = 0;
  };
  const std::vector<float> attributions =
      outputs_.compute_attributions(candidate.model_index, alternative.model_index);
  std::map<MatrixProperty, PropertyAttribution> properties;
  for (std::size_t input = 0; input < attributions.size(); ++input) {
    auto& [sum, strongest_input] =
        properties.try_emplace(get_property(loaded_.input_features[input]), 0, input).first->second;
    sum += attributions[input];
    if (attributions[input] > attributions[strongest_input]) strongest_input = input;
  }
  std::vector<features::Feature> decisive;
  std::vector<double> negated_sums;
  for (const auto& [sum, strongest_input] : properties | std::views::values) {
    if (sum <= 0) continue;
    decisive.push_back(loaded_.input_features[strongest_input]);
    negated_sums.push_back(-sum);
  }
  return sort_by_score(decisive, negated_sums);
}

std::vector<double> NetworkCostModel::get_neighbour_slowdowns(const Candidate& candidate) const {
  constexpr std::size_t kNeighbourCount = 3;
  using model::TrainingIndex;
  if (!candidate.is_in_catalogue(loaded_)) return {};
  if (nearest_neighbours_.empty())
    nearest_neighbours_ =
        find_nearest_neighbours(loaded_, outputs_.get_features(), kNeighbourCount);
  std::vector<double> slowdowns;
  for (const std::size_t neighbour : nearest_neighbours_) {
    const std::uint8_t quantised_slowdown =
        loaded_.model.training_index
            .slowdowns[neighbour * loaded_.catalogue.size() + candidate.model_index];
    if (quantised_slowdown != TrainingIndex::kNotTimed)
      slowdowns.push_back(std::min(quantised_slowdown / 10.0, kSlowdownCap));
  }
  return slowdowns;
}

bool NetworkCostModel::is_unfamiliar() const {
  constexpr double kMaxFamiliarDistance = 0.75;
  return get_nearest_neighbour_distance() > kMaxFamiliarDistance;
}

double NetworkCostModel::get_nearest_neighbour_distance() const {
  if (!nearest_neighbour_distance_)
    nearest_neighbour_distance_ =
        compute_nearest_neighbour_distance(loaded_, outputs_.get_inputs());
  return *nearest_neighbour_distance_;
}

}  // namespace solver_advisor::advise
