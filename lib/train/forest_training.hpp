#pragma once

#include <cstdint>
#include <vector>

#include "advise/loaded_model.hpp"
#include "dataset/dataset.hpp"

namespace solver_advisor::train {

// Returns untrained forests that hold the attribute vector of each candidate.
[[nodiscard]] model::BoostedForests encode_candidate_attributes(
    const advise::LoadedModel& loaded_model);

// Trains the risk forest and the forests that correct the network's cost estimates. `loaded_model`
// must have the candidate attributes and the trained network.
[[nodiscard]] model::BoostedForests train_forests(const std::vector<dataset::System>& systems,
                                                  const advise::LoadedModel& loaded_model,
                                                  std::uint64_t seed);

}  // namespace solver_advisor::train
