#include <algorithm>
#include <cmath>
#include <mdspan>

#include "base/random.hpp"
#include "base/simd.hpp"
#include "ml/adam.hpp"
#include "ml/mlp.hpp"

namespace solver_advisor::ml {
namespace {

using Layer = Mlp::Layer;
constexpr std::size_t kUnitCount = Mlp::kUnitCount;

// The learning rate warm-up replaces the bias correction.
constexpr AdamOptions kAdamOptions{.second_moment_smoothing = 0.01F,
                                   .epsilon = 1e-6F,
                                   .gradient_offset = 1e-12F,
                                   .has_bias_correction = false};

// Returns uniform noise with zero mean and unit variance.
float draw_noise(base::Random& random) {
  return static_cast<float>(std::sqrt(3.0) * random.draw_uniform(-1, 1));
}

// Computes y += factor * x over kUnitCount elements.
inline void add_scaled_vector(float factor, const float* x, float* y) {
#pragma omp simd
  for (std::size_t unit = 0; unit < kUnitCount; ++unit) y[unit] += factor * x[unit];
}

// Adds one example's gradients to `gradients`, which has the shape of `network`. Most outputs have
// no label and half of the units are inactive, so skipping zeros is faster than dense batches.
SOLVER_ADVISOR_VECTORISED void backpropagate_example(const Mlp& network,
                                                     std::span<const float> inputs,
                                                     const Mlp::Activations& activations,
                                                     std::span<const float> output_deltas,
                                                     Mlp& gradients) {
  const auto output_weights = view_output_layer(network.output_weights);
  const auto output_gradients = view_output_layer(gradients.output_weights);
  Layer second_deltas{};
  for (std::size_t output = 0; output < output_deltas.size(); ++output) {
    const float delta = output_deltas[output];
    if (delta == 0) continue;
    add_scaled_vector(delta, &output_weights[output, 0], second_deltas.data());
    add_scaled_vector(delta, activations.second_layer.data(), &output_gradients[output, 0]);
    output_gradients[output, kUnitCount] += delta;
  }
  for (std::size_t unit = 0; unit < kUnitCount; ++unit)
    second_deltas[unit] = activations.second_layer[unit] > 0 ? second_deltas[unit] : 0;

  const auto second_weights = view_hidden_layer(network.second_weights);
  const auto second_gradients = view_hidden_layer(gradients.second_weights);
  Layer first_deltas{};
  for (std::size_t unit = 0; unit < kUnitCount; ++unit) {
    if (activations.first_layer[unit] == 0) continue;
    const float* const weights = &second_weights[unit, 0];
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (std::size_t index = 0; index < kUnitCount; ++index)
      sum += weights[index] * second_deltas[index];
    first_deltas[unit] = sum;
    add_scaled_vector(activations.first_layer[unit], second_deltas.data(),
                      &second_gradients[unit, 0]);
  }
  add_scaled_vector(1, second_deltas.data(), &second_gradients[kUnitCount, 0]);

  const auto first_gradients = view_hidden_layer(gradients.first_weights);
  for (std::size_t input = 0; input < inputs.size(); ++input)
    add_scaled_vector(inputs[input], first_deltas.data(), &first_gradients[input, 0]);
  add_scaled_vector(1, first_deltas.data(), &first_gradients[inputs.size(), 0]);
}

struct LayerOptimiser {
  // Applies the accumulated gradients, then sets them to zero.
  void update_weights(double learning_rate) {
    adam.update_parameters(weights, gradients, learning_rate);
    std::ranges::fill(gradients, 0.0F);
  }

  std::span<float> weights;
  std::span<float> gradients;
  Adam adam;
};

}  // namespace

Mlp make_random_mlp(std::size_t input_count, std::span<const float> output_biases,
                    base::Random& random) {
  const auto append_weights = [&](std::vector<float>& weights, std::size_t count, double variance) {
    for (; count > 0; --count)
      weights.push_back(static_cast<float>(std::sqrt(variance)) * draw_noise(random));
  };
  Mlp network;
  append_weights(network.first_weights, input_count * kUnitCount,
                 1.0 / static_cast<double>(input_count));
  append_weights(network.first_weights, kUnitCount, 0);
  append_weights(network.second_weights, kUnitCount * kUnitCount, 1.0 / kUnitCount);
  append_weights(network.second_weights, kUnitCount, 0);
  for (const float bias : output_biases) {
    append_weights(network.output_weights, kUnitCount, 0.01 / kUnitCount);
    network.output_weights.push_back(bias);
  }
  return network;
}

void train_mlp(Mlp& network, std::span<const float> inputs,
               const LossGradient& compute_loss_gradient, const MlpOptions& options,
               base::Random& random) {
  constexpr int kBatchSize = 64;
  constexpr double kWarmUpStepCount = 50;
  const std::size_t input_count = view_hidden_layer(network.first_weights).extent(0) - 1;
  const std::mdspan examples(inputs.data(), inputs.size() / input_count, input_count);

  Mlp gradients;
  std::vector<LayerOptimiser> optimisers;
  for (const auto layer : {&Mlp::first_weights, &Mlp::second_weights, &Mlp::output_weights}) {
    const std::size_t weight_count = (network.*layer).size();
    (gradients.*layer).resize(weight_count);
    optimisers.push_back(
        {network.*layer, gradients.*layer,
         Adam(std::vector(weight_count, static_cast<float>(options.weight_decay)), kAdamOptions)});
  }

  std::vector<float> noisy_inputs(input_count);
  std::vector<float> outputs(view_output_layer(network.output_weights).extent(0));
  std::vector<float> output_deltas(outputs.size());
  for (int step = 0; step < options.step_count; ++step) {
    for (int batch_index = 0; batch_index < kBatchSize; ++batch_index) {
      const std::size_t example = random.draw_index(examples.extent(0));
      for (std::size_t input = 0; input < input_count; ++input) {
        noisy_inputs[input] =
            examples[example, input] + static_cast<float>(options.input_noise) * draw_noise(random);
      }
      const Mlp::Activations activations = network.compute_activations(noisy_inputs);
      for (std::size_t output = 0; output < outputs.size(); ++output)
        outputs[output] = network.compute_output(activations, output);
      std::ranges::fill(output_deltas, 0.0F);
      compute_loss_gradient(example, outputs, output_deltas);
      backpropagate_example(network, noisy_inputs, activations, output_deltas, gradients);
    }
    const double learning_rate = options.learning_rate *
                                 std::min(1.0, (step + 1) / kWarmUpStepCount) *
                                 (1 - static_cast<double>(step) / options.step_count);
    for (LayerOptimiser& optimiser : optimisers) optimiser.update_weights(learning_rate);
  }
}

}  // namespace solver_advisor::ml
