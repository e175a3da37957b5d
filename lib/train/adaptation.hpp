#pragma once

#include <cstdint>

#include "dataset/dataset.hpp"
#include "model/model.hpp"

namespace solver_advisor::train {

// Fine-tunes the shipped network on `dataset`. The resulting model delegates matrices outside the
// coverage of `dataset` to the shipped model. The same dataset and seed give the same model.
[[nodiscard]] model::Model adapt_model(const dataset::Dataset& dataset, std::uint64_t seed);

struct TrainingOptions {
  std::uint64_t seed = 1;
  // If true, the model is trained by train_model() instead of adapt_model().
  bool from_scratch = false;
};

[[nodiscard]] model::Model train_custom_model(const dataset::Dataset& dataset,
                                              const TrainingOptions& options);

}  // namespace solver_advisor::train
