#pragma once

#include "features/graph.hpp"

namespace solver_advisor::features {

// Returns the number of consecutive unknowns, at most 8, that have the same neighbours; 1 if the
// graph has no block structure.
template <class Index>
[[nodiscard]] int find_block_size(const Graph<Index>& graph);

}  // namespace solver_advisor::features
