#include "advise/loaded_model.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "advise/model_inputs.hpp"
#include "base/error.hpp"
#include "config/safeguards.hpp"
#include "config/similarity.hpp"

namespace solver_advisor::advise {

LoadedModel::LoadedModel(model::Model trained)
    : model(std::move(trained)),
      catalogue(config::parse_catalogue(model.catalogue)),
      input_features(find_features(model.inputs.features)) {
  if (catalogue.size() != model.mean_slowdowns.size()) {
    base::throw_error(base::ErrorCode::invalid_model,
                      "the model is damaged: its catalogue has {} candidates, but its weights are "
                      "for {}. Train it again.",
                      catalogue.size(), model.mean_slowdowns.size());
  }
  for (const model::PerformanceSpace& space : model.spaces)
    static_cast<void>(find_features(space.features));
  configs.reserve(catalogue.size());
  for (const auto [index, entry] : std::views::enumerate(catalogue)) {
    configs.push_back(config::parse_safe_config(entry));
    if (model.mean_slowdowns[index] > 0) recommendable_indices.push_back(index);
  }
  std::ranges::stable_sort(recommendable_indices, {},
                           [&](std::size_t index) { return model.mean_slowdowns[index]; });
}

std::vector<float> LoadedModel::compute_inputs(const features::Features& features) const {
  return compute_input_values(model.inputs, input_features, features);
}

std::vector<float> LoadedModel::make_forest_inputs(const std::vector<float>& matrix_inputs,
                                                   std::span<const std::size_t> indices) const {
  std::vector<float> rows;
  rows.reserve(indices.size() * get_forest_input_count());
  for (const std::size_t index : indices)
    model.forests.append_input_row(matrix_inputs, index, rows);
  return rows;
}

double LoadedModel::get_extrapolation_penalty(std::size_t index,
                                              const features::Features& features) const {
  using enum features::Feature;
  if (!was_timed(index)) return kUntimedPenalty;
  const config::Tier last_tier =
      config::get_last_timed_tier(features[nonzeros], std::max(1.0, features[ranks]));
  return catalogue[index].tier > last_tier ? std::numbers::ln2 : 0;
}

std::size_t LoadedModel::find_nearest_index(const config::SolverConfig& config) const {
  return std::ranges::min(std::views::iota(0UZ, configs.size()), {}, [&](std::size_t index) {
    const bool has_timings = model.mean_slowdowns[index] > 0 && was_timed(index);
    return std::pair(!has_timings, compute_attribute_distance(config, configs[index]));
  });
}

}  // namespace solver_advisor::advise
