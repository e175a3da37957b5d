#include "spmv/paper_networks.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/error.hpp"
#include "base/format.hpp"

namespace solver_advisor::spmv {
namespace {

using cnn::LayerKind;

constexpr std::size_t kFoldCount = 5;

// The network predicts the offset from `mean_label`, so that its initial predictions are unbiased.
cnn::Examples make_examples(const LabelledBlocks& blocks, double mean_label) {
  return {1,
          [&](std::size_t block, std::span<float> sequence, std::span<float> /*side_inputs*/) {
            std::copy_n(&blocks.inputs[block * sequence.size()], sequence.size(), sequence.begin());
          },
          [&blocks, mean_label](std::size_t block, std::span<const float> output,
                                std::span<float> gradient) {
            const double error = mean_label + output[0] - blocks.labels[block];
            gradient[0] = 2 * error;
            return error * error;
          }};
}

// Removes one fold from `indices`, and returns it.
std::vector<std::size_t> extract_fold(std::vector<std::size_t>& indices, std::size_t fold) {
  const auto begin = indices.begin() + fold * indices.size() / kFoldCount;
  const auto end = indices.begin() + (fold + 1) * indices.size() / kFoldCount;
  std::vector<std::size_t> fold_indices(begin, end);
  indices.erase(begin, end);
  return fold_indices;
}

}  // namespace

Hyperparameters sample_hyperparameters(PaperNetwork network, base::Random& random) {
  return {network,
          random.draw_element({16, 32}),
          random.draw_element({3, 5, 7, 9}),
          random.draw_integer(1, 3),
          random.draw_element({10, 100, 1000}),
          random.draw_element({0.0F, 0.1F, 0.25F}),
          random.draw_bernoulli(0.5),
          random.draw_element({1e-2, 1e-3}),
          random.draw_element({128, 256, 512, 1024})};
}

std::string format_hyperparameters(const Hyperparameters& hyperparameters) {
  return base::format(
      "CNN-R{}: ({}, {}) filters of {}, {} x {} neurons, dropout {}, {}batch normalisation, rate "
      "{}, batch {}",
      static_cast<int>(hyperparameters.network), hyperparameters.filter_count,
      2 * hyperparameters.filter_count, hyperparameters.window_size,
      hyperparameters.dense_layer_count, hyperparameters.neuron_count, hyperparameters.dropout_rate,
      hyperparameters.batch_normalisation ? "" : "no ", hyperparameters.learning_rate,
      hyperparameters.batch_size);
}

cnn::Architecture make_paper_architecture(const Hyperparameters& hyperparameters, int block_size) {
  std::vector<cnn::LayerSpec> layers;
  for (const int filter_count : {hyperparameters.filter_count, 2 * hyperparameters.filter_count}) {
    layers.insert(layers.end(), static_cast<std::size_t>(hyperparameters.network),
                  {.kind = LayerKind::convolution,
                   .output_channel_count = filter_count,
                   .window_size = hyperparameters.window_size});
    if (hyperparameters.batch_normalisation)
      layers.push_back({.kind = LayerKind::batch_normalisation});
    layers.push_back({.kind = LayerKind::max_pooling, .window_size = 2});
    if (hyperparameters.dropout_rate > 0)
      layers.push_back({.kind = LayerKind::dropout, .dropout_rate = hyperparameters.dropout_rate});
  }
  layers.insert(layers.end(), hyperparameters.dense_layer_count,
                {.kind = LayerKind::dense, .output_channel_count = hyperparameters.neuron_count});
  layers.push_back({.kind = LayerKind::dense, .output_channel_count = 1, .has_relu = false});
  return {block_size, 1, 0, layers};
}

std::vector<std::size_t> LabelledBlocks::add_blocks(const Pattern& pattern,
                                                    const std::vector<float>& ns_per_entry,
                                                    std::size_t max_block_count) {
  const std::size_t full_block_count = pattern.indices.size() / block_size;
  const std::size_t block_count = std::min(max_block_count, full_block_count);
  std::vector<std::size_t> block_indices;
  for (std::size_t index = 0; index < block_count; ++index) {
    const std::size_t block = (2 * index + 1) * full_block_count / (2 * block_count);
    for (std::size_t entry = block * block_size; entry < (block + 1) * block_size; ++entry) {
      const std::int32_t previous_column = pattern.indices[std::max<std::size_t>(entry, 1) - 1];
      // The division normalises the inputs to about 1.
      inputs.push_back(
          std::log1p(static_cast<float>(std::abs(pattern.indices[entry] - previous_column))) / 8);
    }
    block_indices.push_back(labels.size());
    labels.push_back(ns_per_entry[block]);
  }
  return block_indices;
}

PaperModel::PaperModel(const LabelledBlocks& blocks, std::vector<std::size_t> block_indices,
                       const Hyperparameters& hyperparameters, int epoch_count, std::uint64_t seed)
    : network_(make_paper_architecture(hyperparameters, blocks.block_size),
               hyperparameters.batch_size, cnn::NetworkMode::training, seed) {
  if (block_indices.size() < kFoldCount) {
    base::throw_error(
        base::ErrorCode::invalid_argument,
        "training requires at least {} blocks, but there are {} with `block_size` {}.", kFoldCount,
        block_indices.size(), blocks.block_size);
  }
  base::Random(seed).shuffle_elements(block_indices);
  const std::vector<std::size_t> validation_indices = extract_fold(block_indices, 0);
  for (const std::size_t block : block_indices)
    mean_label_ += blocks.labels[block] / static_cast<double>(block_indices.size());
  const auto losses = cnn::train_network(network_, make_examples(blocks, mean_label_),
                                         block_indices, validation_indices,
                                         {.epoch_count = epoch_count,
                                          .learning_rate = hyperparameters.learning_rate,
                                          .seed = seed})
                          .validation_losses;
  validation_loss_ = base::kInfinity;
  for (const double loss : losses) validation_loss_ = std::fmin(validation_loss_, loss);
}

std::vector<double> PaperModel::predict_block_times(const LabelledBlocks& blocks,
                                                    const std::vector<std::size_t>& block_indices) {
  std::vector<double> ns_per_entry;
  cnn::predict_examples(network_, make_examples(blocks, mean_label_), block_indices,
                        [&](std::size_t /*block*/, std::span<const float> output) {
                          ns_per_entry.push_back(mean_label_ + output[0]);
                        });
  return ns_per_entry;
}

Hyperparameters search_hyperparameters(const LabelledBlocks& blocks,
                                       const std::vector<std::size_t>& block_indices,
                                       PaperNetwork network, const SearchOptions& options) {
  base::Random random(options.seed);
  Hyperparameters best{network};
  double best_loss = base::kInfinity;
  for (int trial = 0; trial < options.trial_count; ++trial) {
    const Hyperparameters hyperparameters =
        trial == 0 ? best : sample_hyperparameters(network, random);
    const double loss =
        PaperModel(blocks, block_indices, hyperparameters, options.epoch_count, options.seed)
            .get_validation_loss();
    if (loss < best_loss) std::tie(best, best_loss) = std::pair(hyperparameters, loss);
  }
  return best;
}

std::vector<double> cross_validate(const LabelledBlocks& blocks,
                                   std::vector<std::size_t> block_indices,
                                   const Hyperparameters& hyperparameters,
                                   const SearchOptions& options) {
  base::Random(options.seed).shuffle_elements(block_indices);
  std::vector<double> losses;
  for (std::size_t fold = 0; fold < kFoldCount; ++fold) {
    std::vector<std::size_t> training_indices = block_indices;
    const std::vector<std::size_t> test_indices = extract_fold(training_indices, fold);
    std::vector<double> squared_errors =
        PaperModel(blocks, training_indices, hyperparameters, options.epoch_count, options.seed)
            .predict_block_times(blocks, test_indices);
    for (auto&& [value, block] : std::views::zip(squared_errors, test_indices))
      value = std::pow(value - blocks.labels[block], 2);
    losses.push_back(base::compute_mean(squared_errors));
  }
  return losses;
}

}  // namespace solver_advisor::spmv
