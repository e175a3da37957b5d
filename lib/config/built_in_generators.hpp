#pragma once

#include "config/candidate_generator.hpp"

namespace solver_advisor::config {

// The first one proposes the catalogue.
[[nodiscard]] GeneratorList get_built_in_generators();
[[nodiscard]] GeneratorOutput run_generators(const GeneratorInput& input, GeneratorList generators);

}  // namespace solver_advisor::config
