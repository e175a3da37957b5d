#pragma once

#include <string>

#include "features/features.hpp"

// Translates features into a numerical analyst's terms.
namespace solver_advisor::advise {

// Returns sentences on the size, symmetry, diagonal, dominance and scaling.
[[nodiscard]] std::string describe_matrix(const features::Features& features);

// Returns a noun phrase for the property that the model input `feature` measures, with its values.
[[nodiscard]] std::string describe_property(features::Feature feature,
                                            const features::Features& features);

}  // namespace solver_advisor::advise
