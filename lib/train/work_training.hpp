#pragma once

#include <cstdint>

#include "advise/loaded_model.hpp"
#include "dataset/dataset.hpp"

namespace solver_advisor::train {

// Fits corrections of the cost formulas to the timings of generated configurations, and
// their intervals to held-out errors. The weights are shrunk towards those of `prior`, which must
// be for the same inputs as `loaded_model`.
[[nodiscard]] model::WorkCorrections train_work_corrections(const dataset::Dataset& dataset,
                                                            const advise::LoadedModel& loaded_model,
                                                            const model::WorkCorrections& prior,
                                                            std::uint64_t seed);

}  // namespace solver_advisor::train
