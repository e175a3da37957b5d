#include "ml/mlp.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "base/simd.hpp"
#include "ml/lanes.hpp"

namespace solver_advisor::ml {
namespace {

using Layer = Mlp::Layer;

SOLVER_ADVISOR_VECTORISED Layer apply_relu_layer(const float* weights,
                                                 std::span<const float> inputs) {
  std::array<FloatVector, Mlp::kUnitCount / kLaneCount> sums;
  std::memcpy(sums.data(), weights + inputs.size() * Mlp::kUnitCount, sizeof sums);
  for (const float input : inputs) {
#pragma GCC unroll 8
    for (FloatVector& sum : sums) {
      add_product(sum, weights, input);
      weights += kLaneCount;
    }
  }
  auto units = std::bit_cast<Layer>(sums);
  for (float& unit : units) unit = std::max(unit, 0.0F);
  return units;
}

SOLVER_ADVISOR_VECTORISED float compute_dot_product(const float* weights, const Layer& units) {
  FloatVector sum{};
  add_products(sum, weights, units);
  return sum_lanes(sum);
}

bool are_weights_valid(const std::vector<float>& weights, std::size_t expected_count) {
  return weights.size() == expected_count &&
         std::ranges::all_of(weights, [](float weight) { return std::abs(weight) < 1e3; });
}

}  // namespace

Mlp::Activations Mlp::compute_activations(std::span<const float> inputs) const {
  const Layer first_layer = apply_relu_layer(first_weights.data(), inputs);
  return {first_layer, apply_relu_layer(second_weights.data(), first_layer)};
}

float Mlp::compute_output(const Activations& activations, std::size_t output_index) const {
  const auto weights = view_output_layer(output_weights);
  return weights[output_index, kUnitCount] +
         compute_dot_product(&weights[output_index, 0], activations.second_layer);
}

std::vector<float> Mlp::compute_input_gradients(const Activations& activations,
                                                std::size_t output_index,
                                                std::size_t baseline_index) const {
  const auto first_matrix = view_hidden_layer(first_weights);
  const auto second_matrix = view_hidden_layer(second_weights);
  const auto output_matrix = view_output_layer(output_weights);
  Layer second_deltas{};
  Layer first_deltas{};
  for (std::size_t unit = 0; unit < kUnitCount; ++unit) {
    if (activations.second_layer[unit] > 0)
      second_deltas[unit] = output_matrix[output_index, unit] - output_matrix[baseline_index, unit];
  }
  for (std::size_t unit = 0; unit < kUnitCount; ++unit) {
    if (activations.first_layer[unit] > 0)
      first_deltas[unit] = compute_dot_product(&second_matrix[unit, 0], second_deltas);
  }
  std::vector<float> gradients(first_matrix.extent(0) - 1);
  for (std::size_t input = 0; input < gradients.size(); ++input)
    gradients[input] = compute_dot_product(&first_matrix[input, 0], first_deltas);
  return gradients;
}

bool Mlp::is_valid(std::size_t input_count, std::size_t output_count) const {
  return are_weights_valid(first_weights, (input_count + 1) * kUnitCount) &&
         are_weights_valid(second_weights, (kUnitCount + 1) * kUnitCount) &&
         are_weights_valid(output_weights, output_count * (kUnitCount + 1));
}

}  // namespace solver_advisor::ml
