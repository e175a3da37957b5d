#include "ml/ensemble.hpp"

#include "base/simd.hpp"
#include "ml/lanes.hpp"

namespace solver_advisor::ml {
namespace {

// Accumulates all members in one SIMD vector, so that only one horizontal sum is needed.
SOLVER_ADVISOR_VECTORISED float sum_member_outputs(const Ensemble& ensemble,
                                                   const Ensemble::Activations& activations,
                                                   std::size_t output_index) {
  FloatVector sum{};
  float bias = 0;
#pragma GCC unroll 4
  for (std::size_t member = 0; member < Ensemble::kMemberCount; ++member) {
    const auto weights = view_output_layer(ensemble.members[member].output_weights);
    FloatVector member_sum{};
    add_products(member_sum, &weights[output_index, 0], activations[member].second_layer);
    sum += member_sum;
    bias += weights[output_index, Mlp::kUnitCount];
  }
  return bias + sum_lanes(sum);
}

}  // namespace

float Ensemble::compute_output(const Activations& activations, std::size_t output_index) const {
  return sum_member_outputs(*this, activations, output_index) / kMemberCount;
}

std::vector<float> Ensemble::compute_input_gradients(const Activations& activations,
                                                     std::size_t output_index,
                                                     std::size_t baseline_index) const {
  std::vector<float> mean_gradients;
  for (std::size_t member = 0; member < kMemberCount; ++member) {
    const std::vector<float> gradients =
        members[member].compute_input_gradients(activations[member], output_index, baseline_index);
    mean_gradients.resize(gradients.size());
    for (std::size_t input = 0; input < gradients.size(); ++input)
      mean_gradients[input] += gradients[input] / kMemberCount;
  }
  return mean_gradients;
}

}  // namespace solver_advisor::ml
