#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace solver_advisor::ml {

// Returns the fold index of each example for grouped k-fold cross-validation. All examples of a
// family are in one fold, and the folds have similar sizes.
[[nodiscard]] std::vector<int> assign_folds(const std::vector<std::string>& families,
                                            int fold_count, std::uint64_t seed);

}  // namespace solver_advisor::ml
