#include "spmv/fitting.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <mdspan>

namespace solver_advisor::spmv {
namespace {

using cnn::LayerKind;

constexpr int kPatternsPerBatch = 16;
constexpr double kBaseErrorScale = 0.03;

// Each block has one output per cost term and one for the error scale.
constexpr std::size_t kOutputCount = kCostTermCount + 1;
constexpr float kMaxLogFactor = 2;

// Bounds an output smoothly to +-kMaxLogFactor, so that an out-of-distribution input cannot move
// the prediction far from the analytic estimate.
float apply_soft_clip(float output) {
  return output / std::sqrt(1 + output * output / (kMaxLogFactor * kMaxLogFactor));
}
float differentiate_soft_clip(float output) {
  return std::pow(1 + output * output / (kMaxLogFactor * kMaxLogFactor), -1.5F);
}

// The index is [block, output].
template <class T>
auto view_blocks(std::span<T> values) {
  return std::mdspan(values.data(), std::extents<std::size_t, kSampledBlockCount, kOutputCount>());
}

double sum_cost_terms(const std::array<double, kCostTermCount>& costs) {
  return std::ranges::fold_left(costs, 0.0, std::plus());
}

// The loss is a smoothed |ln(predicted / measured)|, plus the negative Laplace log-likelihood of
// that error for the error scale.
double compute_loss(const TimedPattern& pattern, std::span<const float> outputs,
                    std::span<float> gradients) {
  constexpr double kSmoothing = 0.01;
  constexpr double kErrorScaleWeight = 0.02;
  const auto [seconds, error_scale] =
      combine_blocks(pattern.analytic_seconds, outputs, pattern.call_seconds);
  const double error = std::log(seconds / pattern.seconds);
  const double smoothed_error = std::hypot(error, kSmoothing);
  const auto block_outputs = view_blocks(outputs);
  const auto block_gradients = view_blocks(gradients);
  double total_analytic_seconds = 0;
  for (const auto& costs : pattern.analytic_seconds)
    total_analytic_seconds += sum_cost_terms(costs);
  for (std::size_t block = 0; block < pattern.analytic_seconds.size(); ++block) {
    for (std::size_t term = 0; term < kCostTermCount; ++term) {
      const float output = block_outputs[block, term];
      const double time_fraction =
          pattern.analytic_seconds[block][term] * std::exp(apply_soft_clip(output)) / seconds;
      block_gradients[block, term] =
          error / smoothed_error * time_fraction * differentiate_soft_clip(output);
    }
    block_gradients[block, kCostTermCount] =
        kErrorScaleWeight * (1 - smoothed_error / error_scale) *
        sum_cost_terms(pattern.analytic_seconds[block]) / total_analytic_seconds *
        differentiate_soft_clip(block_outputs[block, kCostTermCount]);
  }
  return smoothed_error +
         kErrorScaleWeight * (smoothed_error / error_scale + std::log(error_scale));
}

cnn::Examples make_examples(const std::vector<TimedPattern>& patterns) {
  return {kSampledBlockCount,
          [&](std::size_t example, std::span<float> sequences, std::span<float> side_inputs) {
            std::copy_n(patterns[example].sequences.begin(), sequences.size(), sequences.begin());
            std::copy_n(patterns[example].side_inputs.begin(), side_inputs.size(),
                        side_inputs.begin());
          },
          [&](std::size_t example, std::span<const float> outputs, std::span<float> gradients) {
            return compute_loss(patterns[example], outputs, gradients);
          }};
}

}  // namespace

cnn::Architecture make_block_architecture(Convolutions convolutions) {
  cnn::Architecture architecture{.side_input_count = kSideInputCount};
  if (convolutions == Convolutions::enabled) {
    architecture = {kStepsPerBlock,
                    kChannelCount,
                    kSideInputCount,
                    {{.kind = LayerKind::convolution,
                      .output_channel_count = 16,
                      .window_size = 4,
                      .stride = 4},
                     {.kind = LayerKind::convolution, .output_channel_count = 16, .window_size = 5},
                     {.kind = LayerKind::mean_pooling, .window_size = kStepsPerBlock / 4}}};
  }
  architecture.layers.insert(
      architecture.layers.end(),
      {{.kind = LayerKind::concatenation},
       {.kind = LayerKind::dense, .output_channel_count = 96},
       {.kind = LayerKind::dense, .output_channel_count = 48},
       {.kind = LayerKind::dense, .output_channel_count = kOutputCount, .has_relu = false}});
  return architecture;
}

Estimate combine_blocks(const AnalyticSeconds& analytic_seconds, std::span<const float> outputs,
                        double call_seconds) {
  const auto block_outputs = view_blocks(outputs);
  double seconds = call_seconds;
  double log_scale_sum = 0;
  double weight_sum = 0;
  for (std::size_t block = 0; block < analytic_seconds.size(); ++block) {
    for (std::size_t term = 0; term < kCostTermCount; ++term) {
      seconds +=
          analytic_seconds[block][term] * std::exp(apply_soft_clip(block_outputs[block, term]));
    }
    log_scale_sum += sum_cost_terms(analytic_seconds[block]) *
                     apply_soft_clip(block_outputs[block, kCostTermCount]);
    weight_sum += sum_cost_terms(analytic_seconds[block]);
  }
  return {seconds, kBaseErrorScale * std::exp(log_scale_sum / weight_sum)};
}

TimedPattern::TimedPattern(const Pattern& pattern, double measured_seconds, const Profile& profile)
    : sequences(kSequenceBufferSize),
      side_inputs(kSideInputBufferSize),
      analytic_seconds(encode_sample(sample_matrix(pattern.get_view(), pattern.column_count),
                                     profile.machine.caches, profile.unit_costs, sequences,
                                     side_inputs)),
      call_seconds(profile.get_call_seconds()),
      seconds(measured_seconds) {}

std::vector<float> fit_parameters(const std::vector<TimedPattern>& patterns,
                                  const std::vector<std::size_t>& pattern_indices,
                                  const FitOptions& options) {
  cnn::Network network(make_block_architecture(options.convolutions),
                       kPatternsPerBatch * kSampledBlockCount, cnn::NetworkMode::training,
                       options.training.seed);
  if (!options.initial_parameters.empty()) network.set_parameters(options.initial_parameters);
  cnn::train_network(network, make_examples(patterns), pattern_indices, {}, options.training);
  return network.get_parameters();
}

std::vector<Estimate> estimate_times(const std::vector<TimedPattern>& patterns,
                                     const std::vector<std::size_t>& pattern_indices,
                                     const std::vector<float>& parameters,
                                     Convolutions convolutions) {
  cnn::Network network(make_block_architecture(convolutions), kSampledBlockCount,
                       cnn::NetworkMode::inference);
  network.set_parameters(parameters);
  std::vector<Estimate> estimates;
  cnn::predict_examples(
      network, make_examples(patterns), pattern_indices,
      [&](std::size_t example, std::span<const float> outputs) {
        estimates.push_back(combine_blocks(patterns[example].analytic_seconds, outputs,
                                           patterns[example].call_seconds));
      });
  return estimates;
}

double compute_standardised_error(const Estimate& estimate, double measured_seconds) {
  return std::abs(std::log(estimate.seconds / measured_seconds)) / estimate.error_scale;
}

}  // namespace solver_advisor::spmv
