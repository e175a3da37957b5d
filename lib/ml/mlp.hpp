#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <mdspan>
#include <span>
#include <vector>

#include "base/random.hpp"

namespace solver_advisor::ml {

// A multilayer perceptron with two hidden ReLU layers. One forward pass takes a few microseconds
// and serves all outputs. It extrapolates linearly, whereas trees extrapolate with a constant.
struct Mlp {
  static constexpr std::size_t kUnitCount = 64;
  using Layer = std::array<float, kUnitCount>;
  struct Activations {
    Layer first_layer;
    Layer second_layer;
  };

  // A hidden layer stores kUnitCount weights per input, followed by kUnitCount biases.
  std::vector<float> first_weights;
  std::vector<float> second_weights;
  // The output layer stores kUnitCount weights and one bias per output.
  std::vector<float> output_weights;

  [[nodiscard]] bool empty() const { return output_weights.empty(); }
  [[nodiscard]] Activations compute_activations(std::span<const float> inputs) const;
  [[nodiscard]] float compute_output(const Activations& activations,
                                     std::size_t output_index) const;
  // Returns the gradient of output[output_index] - output[baseline_index] with respect to the
  // inputs.
  [[nodiscard]] std::vector<float> compute_input_gradients(const Activations& activations,
                                                           std::size_t output_index,
                                                           std::size_t baseline_index) const;
  // Returns whether the weight arrays have this shape and are small enough to give finite outputs.
  [[nodiscard]] bool is_valid(std::size_t input_count, std::size_t output_count) const;
};

// These functions view the flat weight arrays of an Mlp, or their gradients, as row-major matrices.
template <std::size_t kColumnCount, class Vector>
[[nodiscard]] auto view_matrix(Vector& values) {
  using Extents = std::extents<std::size_t, std::dynamic_extent, kColumnCount>;
  return std::mdspan(values.data(), Extents(values.size() / kColumnCount));
}

// The index is [input, unit]. The last row holds the biases.
template <class Vector>
[[nodiscard]] auto view_hidden_layer(Vector& values) {
  return view_matrix<Mlp::kUnitCount>(values);
}

// The index is [output, unit]. The last column holds the biases.
template <class Vector>
[[nodiscard]] auto view_output_layer(Vector& values) {
  return view_matrix<Mlp::kUnitCount + 1>(values);
}

struct MlpOptions {
  int step_count = 2000;
  double learning_rate = 6e-3;
  double weight_decay = 0.2;
  // Noise with this standard deviation is added to each input.
  double input_noise = 0.12;
};

// Writes the gradient of one example's loss with respect to `outputs`. `gradients` is zero on
// entry.
using LossGradient = std::function<void(std::size_t example, std::span<const float> outputs,
                                        std::span<float> gradients)>;

// The output weights are small, so the initial outputs are close to `output_biases`.
[[nodiscard]] Mlp make_random_mlp(std::size_t input_count, std::span<const float> output_biases,
                                  base::Random& random);

// Trains `network` with AdamW, starting from its current weights. `inputs` is a row-major matrix of
// standardised values with one row per example.
void train_mlp(Mlp& network, std::span<const float> inputs,
               const LossGradient& compute_loss_gradient, const MlpOptions& options,
               base::Random& random);

}  // namespace solver_advisor::ml
