#pragma once

#include <vector>

#include "advise/loaded_model.hpp"
#include "dataset/dataset.hpp"

namespace solver_advisor::train {

// Stores the quantised inputs and the slowdowns of `systems` for nearest-neighbour queries.
[[nodiscard]] model::TrainingIndex build_training_index(const std::vector<dataset::System>& systems,
                                                        const advise::LoadedModel& loaded_model);

}  // namespace solver_advisor::train
