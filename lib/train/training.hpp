#pragma once

#include <cstdint>

#include "advise/loaded_model.hpp"
#include "dataset/dataset.hpp"

namespace solver_advisor::train {

// Returns the description of the training data that a model stores. It includes a digest, so it
// changes with any time or feature in `dataset`.
[[nodiscard]] std::string format_provenance(const dataset::Dataset& dataset, std::uint64_t seed);

// The same dataset and seed give the same model. If `initial_model` is not null, its input scaling
// is reused and its network is fine-tuned.
[[nodiscard]] model::Model train_model(const dataset::Dataset& unfiltered_dataset,
                                       std::uint64_t seed,
                                       const advise::LoadedModel* initial_model = nullptr);

}  // namespace solver_advisor::train
