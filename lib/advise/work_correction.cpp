#include "advise/work_correction.hpp"

#include <algorithm>
#include <cmath>
#include <mdspan>
#include <numeric>
#include <ranges>

#include "advise/model_inputs.hpp"
#include "base/format.hpp"
#include "ml/sigmoid.hpp"

namespace solver_advisor::advise {

using enum model::Cost;

std::vector<std::string> list_work_attributes(const config::SolverConfig& config) {
  const std::string& root = config.get_preconditioner_name();
  std::vector<std::string> attributes{root, base::format("{} {}", root, config.krylov_method)};
  for (const config::SolverConfig& child : config.children)
    attributes.push_back(base::format("{} {}{}", root, child.prefix, child.preconditioner));
  return attributes;
}

std::vector<std::size_t> find_work_attributes(const model::WorkCorrections& corrections,
                                              const config::SolverConfig& config) {
  std::vector<std::size_t> indices;
  for (const std::string& attribute : list_work_attributes(config)) {
    const auto found = std::ranges::find(corrections.attributes, attribute);
    if (found != corrections.attributes.end())
      indices.push_back(found - corrections.attributes.begin());
  }
  return indices;
}

std::vector<float> compute_work_inputs(const LoadedModel& loaded,
                                       const features::Features& features) {
  // The bound limits the extrapolation of the linear model.
  constexpr float kMaxMagnitude = 2;
  std::vector<float> inputs = loaded.compute_inputs(features);
  inputs.resize(loaded.input_features.size());
  for (auto&& [input, feature] : std::views::zip(inputs, loaded.input_features)) {
    const MatrixProperty property = get_property(feature);
    const bool is_used = features::get_definition(feature).stage <= kEarlyExitStages.front() &&
                         property != MatrixProperty::size && property != MatrixProperty::envelope;
    input = is_used ? std::clamp(input, -kMaxMagnitude, kMaxMagnitude) : 0;
  }
  inputs.push_back(1);
  return inputs;
}

WorkOutputs to_work_outputs(const WorkEstimate& work) {
  return {std::log(work.setup_spmv_count), std::log(work.iteration_spmv_count),
          std::log(work.iteration_count), std::log(work.memory_ratio),
          std::log(work.breakdown_probability / (1 - work.breakdown_probability))};
}

WorkEstimate correct_work(WorkEstimate work, const model::WorkCorrections& corrections,
                          std::span<const std::size_t> attribute_indices,
                          std::span<const float> inputs) {
  // The bound keeps the estimates finite for any weights.
  constexpr double kMaxTerm = 5;
  if (attribute_indices.empty()) return work;
  WorkOutputs outputs = to_work_outputs(work);
  const std::mdspan weights(corrections.weights.data(), corrections.attributes.size(),
                            outputs.size(), inputs.size());
  for (const std::size_t attribute_index : attribute_indices) {
    for (std::size_t output = 0; output < outputs.size(); ++output) {
      outputs[output] += std::clamp(std::inner_product(inputs.begin(), inputs.end(),
                                                       &weights[attribute_index, output, 0], 0.0),
                                    -kMaxTerm, kMaxTerm);
    }
  }
  const double setup_spmv_count = std::exp(outputs[kSetup]);
  return {.setup_spmv_count = setup_spmv_count,
          .numeric_setup_spmv_count =
              setup_spmv_count * work.numeric_setup_spmv_count / work.setup_spmv_count,
          .iteration_spmv_count = std::exp(outputs[kIterationTime]),
          .iteration_count = std::exp(outputs[kIterationCount]),
          .memory_ratio = std::exp(outputs[kMemory]),
          .breakdown_probability = ml::compute_sigmoid(outputs[kWorkBreakdownOutput]),
          .time_interval_factor = corrections.time_interval_factor,
          .memory_interval_factor = corrections.memory_interval_factor};
}

}  // namespace solver_advisor::advise
