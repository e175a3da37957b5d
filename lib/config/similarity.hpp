#pragma once

#include "config/solver_config.hpp"

namespace solver_advisor::config {

// Returns a weighted Hamming distance, which is zero if all attributes that affect cost are equal.
// A model estimates a configuration that it was not trained on from the nearest trained
// configuration.
[[nodiscard]] int compute_attribute_distance(const SolverConfig& left, const SolverConfig& right);

}  // namespace solver_advisor::config
