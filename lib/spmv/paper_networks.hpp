#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/random.hpp"
#include "cnn/training.hpp"
#include "spmv/pattern.hpp"

// Implements the networks of Barreda et al. (2020), which predict a block's time from its column
// indices alone.
namespace solver_advisor::spmv {

// Both networks have two stages. A stage is one convolution (r1) or two (r2), followed by pooling.
enum class PaperNetwork { r1 = 1, r2 = 2 };

// sample_hyperparameters() draws from the ranges in Table 1 of the paper.
struct Hyperparameters {
  PaperNetwork network = PaperNetwork::r2;
  // The first stage has this many filters, and the second has twice as many.
  int filter_count = 16;
  int window_size = 7;
  int dense_layer_count = 1;
  int neuron_count = 100;
  float dropout_rate = 0;
  bool batch_normalisation = false;
  double learning_rate = 1e-3;
  int batch_size = 128;

  bool operator==(const Hyperparameters& other) const = default;
};

[[nodiscard]] Hyperparameters sample_hyperparameters(PaperNetwork network, base::Random& random);
[[nodiscard]] std::string format_hyperparameters(const Hyperparameters& hyperparameters);
[[nodiscard]] cnn::Architecture make_paper_architecture(const Hyperparameters& hyperparameters,
                                                        int block_size);

// The inputs are blocks of column indices, encoded as ln(1 + |difference from the previous index|).
// The labels are nanoseconds per entry.
struct LabelledBlocks {
  int block_size = 250;
  std::vector<float> inputs;
  std::vector<float> labels;

  // Adds up to `max_block_count` evenly spaced full blocks, and returns their indices in `labels`.
  // `ns_per_entry` is the result of time_blocks().
  std::vector<std::size_t> add_blocks(const Pattern& pattern,
                                      const std::vector<float>& ns_per_entry,
                                      std::size_t max_block_count);
};

class PaperModel {
 public:
  // Trains the model. A fifth of `block_indices` is the validation set for the learning rate
  // schedule and for early stopping.
  PaperModel(const LabelledBlocks& blocks, std::vector<std::size_t> block_indices,
             const Hyperparameters& hyperparameters, int epoch_count, std::uint64_t seed);

  // Returns the mean squared error on the validation set, in ns^2.
  [[nodiscard]] double get_validation_loss() const { return validation_loss_; }
  // Returns the nanoseconds per entry of each block in `block_indices`.
  [[nodiscard]] std::vector<double> predict_block_times(
      const LabelledBlocks& blocks, const std::vector<std::size_t>& block_indices);

 private:
  cnn::Network network_;
  double mean_label_ = 0;
  double validation_loss_ = 0;
};

struct SearchOptions {
  int trial_count = 6;
  int epoch_count = 6;
  std::uint64_t seed = 1;
};

// Performs a random search whose first trial uses the default hyperparameters. Returns those with
// the lowest validation loss.
[[nodiscard]] Hyperparameters search_hyperparameters(const LabelledBlocks& blocks,
                                                     const std::vector<std::size_t>& block_indices,
                                                     PaperNetwork network,
                                                     const SearchOptions& options);

// Returns the mean squared error on each of five random folds of `block_indices`.
[[nodiscard]] std::vector<double> cross_validate(const LabelledBlocks& blocks,
                                                 std::vector<std::size_t> block_indices,
                                                 const Hyperparameters& hyperparameters,
                                                 const SearchOptions& options);

}  // namespace solver_advisor::spmv
