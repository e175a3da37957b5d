#include "cnn/network.hpp"

#include <omp.h>
#include <algorithm>

#include <cmath>
#include <numeric>

#include "cnn/training.hpp"
#include "support/support.hpp"

namespace solver_advisor::cnn {
namespace {

using ::testing::FloatNear;
using ::testing::Pointwise;

void fill_random(std::span<float> values, base::Random& random) {
  for (float& value : values) value = random.draw_uniform(-1, 1);
}

std::vector<float> to_vector(std::span<const float> values) {
  return {values.begin(), values.end()};
}

std::vector<float> compute_reference_convolution(const Architecture& network,
                                                 std::span<const float> input,
                                                 const std::vector<float>& parameters) {
  const LayerSpec& spec = network.layers[0];
  const int weights_per_filter = spec.window_size * network.channel_count;
  std::vector<float> output;
  for (int centre = 0; centre < network.sequence_length; centre += spec.stride) {
    for (int filter = 0; filter < spec.output_channel_count; ++filter) {
      float sum = parameters[spec.output_channel_count * weights_per_filter + filter];
      for (int weight = 0; weight < weights_per_filter; ++weight) {
        const int index =
            (centre - (spec.window_size - spec.stride) / 2) * network.channel_count + weight;
        if (index >= 0 && index < std::ssize(input))
          sum += parameters[filter * weights_per_filter + weight] * input[index];
      }
      output.push_back(std::max(sum, 0.0F));
    }
  }
  return output;
}

TEST(Network, ConvolutionMatchesReferenceLoop) {
  base::Random random(1);
  for (const auto& [channel_count, filter_count, window_size, stride] :
       {std::tuple(1, 16, 7, 1), {8, 16, 4, 4}, {3, 5, 6, 2}}) {
    const Architecture architecture{
        20, channel_count, 0, {{LayerKind::convolution, filter_count, window_size, stride}}};
    Network network(architecture, 2, NetworkMode::inference);
    std::vector<float> parameters = network.get_parameters();
    fill_random(parameters, random);
    network.set_parameters(parameters);
    fill_random(network.get_sequences(), random);
    const std::span<const float> output = network.run_forward(Pass::inference);
    EXPECT_THAT(to_vector(output.last(output.size() / 2)),
                Pointwise(FloatNear(1e-5F),
                          compute_reference_convolution(
                              architecture,
                              network.get_sequences().last(network.get_sequences().size() / 2),
                              parameters)));
  }
}

TEST(Network, RunsOnCallingThreadAndRestoresOpenMpThreadCount) {
  omp_set_num_threads(3);
  const auto thread_count = test::count_threads();
  Network network({4096, 8, 0, {{LayerKind::convolution, 16, 5}}}, 8, NetworkMode::training);
  network.run_forward(Pass::training);
  static_cast<void>(network.run_backward());
  EXPECT_EQ(omp_get_max_threads(), 3);
  EXPECT_EQ(test::count_threads(), thread_count);
}

TEST(Network, ConcatenatesPooledValuesWithSideInputs) {
  for (const auto& [kind, expected] :
       {std::pair(LayerKind::max_pooling, std::vector<float>{3, 4, 9}),
        {LayerKind::mean_pooling, {2, 1, 9}}}) {
    Network network({5, 1, 1, {{.kind = kind, .window_size = 2}, {LayerKind::concatenation}}}, 1,
                    NetworkMode::inference);
    const std::vector<float> input{1, 3, 4, -2, 100};
    std::ranges::copy(input, network.get_sequences().begin());
    network.get_side_inputs()[0] = 9;
    EXPECT_EQ(to_vector(network.run_forward(Pass::inference)), expected);
  }
}

TEST(Network, GradientsMatchFiniteDifferences) {
  const Architecture architecture{
      16,
      3,
      2,
      {{LayerKind::convolution, 8, 3},
       {LayerKind::batch_normalisation},
       {.kind = LayerKind::max_pooling, .window_size = 2},
       {.kind = LayerKind::dropout, .dropout_rate = 0.25F},
       {LayerKind::convolution, 4, 4, 2},
       {.kind = LayerKind::mean_pooling, .window_size = 2},
       {LayerKind::concatenation},
       {LayerKind::dense, 6},
       {.kind = LayerKind::dense, .output_channel_count = 2, .has_relu = false}}};
  // Networks with the same seed draw the same dropout mask.
  const auto evaluate_loss = [&](const std::vector<float>& parameters,
                                 std::vector<float>* gradients) {
    Network network(architecture, 3, NetworkMode::training);
    base::Random random(2);
    network.set_parameters(parameters);
    fill_random(network.get_sequences(), random);
    fill_random(network.get_side_inputs(), random);
    fill_random(network.get_output_gradients(), random);
    const std::span<const float> outputs = network.run_forward(Pass::training);
    const double loss = std::inner_product(outputs.begin(), outputs.end(),
                                           network.get_output_gradients().begin(), 0.0);
    if (gradients != nullptr) *gradients = network.run_backward();
    return loss;
  };
  std::vector<float> parameters = Network(architecture, 3, NetworkMode::training).get_parameters();
  base::Random random(3);
  fill_random(parameters, random);
  std::vector<float> gradients;
  const double loss = evaluate_loss(parameters, &gradients);
  int significant_gradient_count = 0;
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    // A step may cross a non-differentiable point of a ReLU or a maximum, but rarely in both
    // directions.
    double min_difference = base::kInfinity;
    for (const float step : {-2e-3F, 2e-3F}) {
      std::vector<float> perturbed_parameters = parameters;
      perturbed_parameters[index] += step;
      min_difference = std::min(
          min_difference, std::abs((evaluate_loss(perturbed_parameters, nullptr) - loss) / step -
                                   gradients[index]));
    }
    EXPECT_LT(min_difference, 5e-3 + 0.01 * std::abs(gradients[index])) << "parameter " << index;
    significant_gradient_count += static_cast<int>(std::abs(gradients[index]) > 0.05);
  }
  EXPECT_GT(significant_gradient_count, std::ssize(parameters) / 2);
}

TEST(Network, AppliesDropoutOnlyInTrainingPass) {
  Network network({1000, 1, 0, {{.kind = LayerKind::dropout, .dropout_rate = 0.2F}}}, 1,
                  NetworkMode::training);
  std::ranges::fill(network.get_sequences(), 4.0F);
  const auto outputs = to_vector(network.run_forward(Pass::training));
  EXPECT_NEAR(std::ranges::count(outputs, 0), 200, 40);
  EXPECT_THAT(outputs, ::testing::Each(::testing::AnyOf(0, 5)));
  EXPECT_THAT(to_vector(network.run_forward(Pass::inference)), ::testing::Each(4));
}

TEST(Network, UsesBatchStatisticsOnlyInTrainingPass) {
  Network network({2, 1, 0, {{LayerKind::batch_normalisation}}}, 1, NetworkMode::training);
  network.get_sequences()[0] = 10;
  network.get_sequences()[1] = 14;
  EXPECT_NEAR(network.run_forward(Pass::inference)[0], 10, 0.01);
  for (int batch = 0; batch < 100; ++batch)
    EXPECT_NEAR(network.run_forward(Pass::training)[0], -1, 0.01);
  network.get_sequences()[0] = 18;
  EXPECT_NEAR(network.run_forward(Pass::inference)[0], 3, 0.01);
}

// The label is the total variation of the input sequence divided by 4, or of an unrelated sequence
// if `has_random_labels` is set.
class Training : public ::testing::Test {
 protected:
  TrainingSummary run_training(bool has_random_labels, const TrainingOptions& options) {
    const auto make_sequence = [](std::size_t example) {
      std::vector<float> values(8);
      base::Random random(base::Random(example).draw_bits());
      fill_random(values, random);
      return values;
    };
    examples = {1,
                [=](std::size_t example, std::span<float> input, std::span<float>) {
                  std::copy_n(make_sequence(example).begin(), 8, input.begin());
                },
                [=](std::size_t example, std::span<const float> output, std::span<float> gradient) {
                  const std::vector<float> values =
                      make_sequence(has_random_labels ? example + 5000 : example);
                  float error = output[0];
                  for (int index = 1; index < 8; ++index)
                    error -= std::abs(values[index] - values[index - 1]) / 4;
                  gradient[0] = 2 * error;
                  return error * error;
                }};
    std::vector<std::size_t> training_indices(400);
    std::ranges::iota(training_indices, 0);
    std::ranges::iota(validation_indices, 400);
    return train_network(network, examples, training_indices, validation_indices, options);
  }

  Network network{{8,
                   1,
                   0,
                   {{LayerKind::convolution, 8, 3},
                    {.kind = LayerKind::dense, .output_channel_count = 1, .has_relu = false}}},
                  16,
                  NetworkMode::training};
  Examples examples;
  std::vector<std::size_t> validation_indices = std::vector<std::size_t>(50);
};

TEST_F(Training, FitsTotalVariation) {
  EXPECT_LT(run_training(false, {.epoch_count = 40,
                                 .learning_rate = 0.02,
                                 .schedule = LearningRateSchedule::cosine,
                                 .plateau_epoch_count = 40})
                .validation_losses.back(),
            0.01);
}

TEST_F(Training, EarlyStoppingRestoresBestEpoch) {
  const TrainingSummary summary = run_training(true, {.epoch_count = 200, .learning_rate = 0.05});
  EXPECT_TRUE(summary.stopped_early);
  const auto min_loss = std::ranges::min_element(summary.validation_losses);
  EXPECT_EQ(summary.validation_losses.end() - min_loss, 7);
  double loss = 0;
  predict_examples(network, examples, validation_indices,
                   [&](std::size_t example, std::span<const float> output) {
                     float gradient = 0;
                     loss += examples.compute_loss(example, output, {&gradient, 1}) / 50;
                   });
  EXPECT_NEAR(loss, *min_loss, 1e-6);
}

}  // namespace
}  // namespace solver_advisor::cnn
