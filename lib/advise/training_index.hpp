#pragma once

#include <span>
#include <vector>

#include "advise/loaded_model.hpp"

namespace solver_advisor::advise {

// Rounds to the fixed-point format of model::TrainingIndex::inputs.
[[nodiscard]] std::vector<std::int8_t> quantise_inputs(std::span<const float> inputs);

// Returns the root mean square distance to the nearest training matrix, over the inputs of the
// first stage.
[[nodiscard]] double compute_nearest_neighbour_distance(const LoadedModel& loaded,
                                                        std::span<const float> inputs);

// Returns the root mean square distance to each training matrix, over the inputs of the first stage
// that do not grow with the matrix size.
[[nodiscard]] std::vector<double> compute_size_independent_distances(
    const LoadedModel& loaded, const features::Features& features);

// Returns whether the matrix is within the coverage radius of a training matrix of comparable size,
// with both being sequential or both parallel. The nearest such matrix must have a positive radius.
[[nodiscard]] bool is_within_coverage(const LoadedModel& loaded,
                                      const features::Features& features);

// Returns the indices of the `count` nearest training matrices, over all the inputs that have been
// computed.
[[nodiscard]] std::vector<std::size_t> find_nearest_neighbours(const LoadedModel& loaded,
                                                               const features::Features& features,
                                                               std::size_t count);

}  // namespace solver_advisor::advise
