#include "advise/model_outputs.hpp"

#include <algorithm>

#include "advise/rank_scaling.hpp"
#include "advise/units.hpp"

namespace solver_advisor::advise {

using enum model::Cost;
using enum model::Head;

CostEstimate convert_log_costs(const LogCosts& costs, const SolveParameters& parameters,
                               const config::SolverConfig& config,
                               const features::Features& features, double spmv_seconds) {
  const auto [setup_spmv_count, iteration_spmv_count, iteration_count] = scale_to_ranks(
      {std::exp(costs[kSetup]), std::exp(costs[kIterationTime]),
       std::max(1.0, std::exp(costs[kIterationCount]) *
                         compute_iteration_factor(config.solver_class, parameters.rtol))},
      config, features, parameters.rank_count);
  return {.seconds = spmv_seconds * (setup_spmv_count + parameters.right_hand_side_count *
                                                            iteration_count * iteration_spmv_count),
          .setup_seconds = spmv_seconds * setup_spmv_count,
          .iteration_seconds = spmv_seconds * iteration_spmv_count,
          .iteration_count = iteration_count};
}

ModelOutputs::ModelOutputs(const LoadedModel& loaded, const features::Features& features)
    : loaded_(&loaded),
      features_(features),
      inputs_(loaded.compute_inputs(features)),
      activations_(loaded.model.network.compute_activations(inputs_)) {}

double ModelOutputs::get_log_best_spmv_count() const {
  return loaded_->model.network.compute_output(activations_, model::kBestTimeOutput);
}

double ModelOutputs::get_head(std::size_t index, std::size_t head) const {
  // Keeps sums and products of the exponentials finite for any input.
  constexpr float kMaxMagnitude = 30;
  return std::clamp(
      loaded_->model.network.compute_output(activations_, model::get_output_index(index, head)),
      -kMaxMagnitude, kMaxMagnitude);
}

LogCosts ModelOutputs::get_network_costs(std::size_t index) const {
  LogCosts costs{};
  for (std::size_t cost = 0; cost < kCostCount; ++cost) costs[cost] = get_head(index, cost);
  return costs;
}

std::vector<LogCosts> ModelOutputs::compute_corrected_costs(
    std::span<const std::size_t> indices) const {
  const std::vector<float> forest_inputs = loaded_->make_forest_inputs(inputs_, indices);
  std::vector<LogCosts> costs(indices.size());
  for (std::size_t cost = 0; cost < kCostCount; ++cost) {
    const std::vector<float> corrections = loaded_->model.forests.corrections[cost].predict_rows(
        forest_inputs, loaded_->get_forest_input_count());
    for (std::size_t row = 0; row < costs.size(); ++row)
      costs[row][cost] = get_head(indices[row], cost) + corrections[row];
  }
  return costs;
}

std::vector<float> ModelOutputs::predict_with(const ml::Forest& forest,
                                              std::span<const std::size_t> indices) const {
  return forest.predict_rows(loaded_->make_forest_inputs(inputs_, indices),
                             loaded_->get_forest_input_count());
}

void ModelOutputs::append_interval_inputs(std::size_t index, double nearest_neighbour_distance,
                                          std::vector<float>& inputs) const {
  const std::array<double, model::kIntervalInputCount> values{
      nearest_neighbour_distance,
      static_cast<double>(loaded_->catalogue[index].solver_class),
      std::log(features_[features::Feature::nonzeros]),
      get_head(index, kSlowdown),
      get_head(index, kBreakdown),
      get_head(index, kIterationCount),
      get_head(index, kSetup)};
  inputs.append_range(values);
}

std::vector<float> ModelOutputs::compute_attributions(std::size_t index,
                                                      std::size_t alternative_index) const {
  std::vector<float> attributions = loaded_->model.network.compute_input_gradients(
      activations_, model::get_output_index(alternative_index, kSlowdown),
      model::get_output_index(index, kSlowdown));
  attributions.resize(loaded_->input_features.size());
  for (std::size_t input = 0; input < attributions.size(); ++input)
    attributions[input] *= inputs_[input];
  return attributions;
}

}  // namespace solver_advisor::advise
