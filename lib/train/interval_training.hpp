#pragma once

#include <cstdint>
#include <vector>

#include "advise/loaded_model.hpp"
#include "dataset/dataset.hpp"

namespace solver_advisor::train {

struct WeightedValue {
  double value;
  double weight;
};

// Returns the weighted 0.9 quantile of `values`, which must not be empty.
[[nodiscard]] double compute_coverage_quantile(std::vector<WeightedValue> values);

struct IntervalForests {
  ml::Forest time;
  ml::Forest memory;
};

// Trains the forests that predict the half-widths of the 90% intervals of log(seconds) and
// log(bytes), from the errors of each ensemble member on its held-out systems.
[[nodiscard]] IntervalForests train_interval_forests(const std::vector<dataset::System>& systems,
                                                     const advise::LoadedModel& loaded_model,
                                                     std::uint64_t seed);

}  // namespace solver_advisor::train
