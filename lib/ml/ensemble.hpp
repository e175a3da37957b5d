#pragma once

#include <algorithm>
#include <array>

#include "ml/mlp.hpp"

namespace solver_advisor::ml {

// Averages the outputs of several MLPs, which reduces the variance where training data are sparse.
// The methods correspond to those of Mlp.
struct Ensemble {
  static constexpr std::size_t kMemberCount = 4;
  using Activations = std::array<Mlp::Activations, kMemberCount>;

  std::array<Mlp, kMemberCount> members;

  [[nodiscard]] bool empty() const { return members.front().empty(); }

  [[nodiscard]] Activations compute_activations(std::span<const float> inputs) const {
    Activations activations;
    for (std::size_t member = 0; member < kMemberCount; ++member)
      activations[member] = members[member].compute_activations(inputs);
    return activations;
  }

  [[nodiscard]] float compute_output(const Activations& activations,
                                     std::size_t output_index) const;

  [[nodiscard]] std::vector<float> compute_input_gradients(const Activations& activations,
                                                           std::size_t output_index,
                                                           std::size_t baseline_index) const;

  [[nodiscard]] bool is_valid(std::size_t input_count, std::size_t output_count) const {
    return std::ranges::all_of(
        members, [&](const Mlp& member) { return member.is_valid(input_count, output_count); });
  }
};

}  // namespace solver_advisor::ml
