#pragma once

#include <vector>

#include "advise/loaded_model.hpp"
#include "dataset/dataset.hpp"

namespace solver_advisor::train {

// Returns the median of numeric_seconds / setup_seconds for each candidate of `loaded`. A candidate
// with too few measurements takes the fraction of the most similar candidate in `initial_model`, or
// 1 if that is null.
[[nodiscard]] std::vector<float> fit_numeric_setup_fractions(
    const std::vector<dataset::System>& systems, const advise::LoadedModel& loaded,
    const advise::LoadedModel* initial_model);

}  // namespace solver_advisor::train
