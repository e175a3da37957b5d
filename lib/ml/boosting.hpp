#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "ml/forest.hpp"

namespace solver_advisor::ml {

struct Examples {
  std::size_t input_count = 0;
  // Each example has `input_count` consecutive finite values.
  std::vector<float> inputs;
  std::vector<float> labels;
  // An empty vector gives all examples the same weight.
  std::vector<float> weights;
  // Loss::censored treats the label of a censored example as a lower bound.
  std::vector<bool> is_censored;
};

// With `logistic`, the forest predicts log odds. `censored` is the loss of an accelerated failure
// time model, whose labels must be logarithms of moderate magnitude.
enum class Loss { squared, huber, logistic, censored };

// Loss::censored assumes that the errors have a logistic distribution with this scale.
inline constexpr double kCensoredScale = 0.25;

struct BoostingOptions {
  Loss loss = Loss::squared;
  int tree_count = 100;
  int depth = 6;
  double learning_rate = 0.1;
  // Each split considers this fraction of the inputs.
  double input_fraction = 1;
  // Each tree is trained on this fraction of the examples.
  double example_fraction = 1;
  double min_leaf_weight = 1;
  std::uint64_t seed = 1;
};

struct BoostingSummary {
  Forest forest;
  // The importance of an input is its fraction of the total loss reduction of all splits.
  std::vector<double> importances;
};

// Trains with xgboost on one thread. Throws if the converted forest's predictions differ from
// xgboost's.
[[nodiscard]] BoostingSummary train_boosted_trees(const Examples& examples,
                                                  const BoostingOptions& options);

}  // namespace solver_advisor::ml
