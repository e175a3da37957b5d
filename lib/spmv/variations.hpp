#pragma once

#include <cstdint>
#include <vector>

#include "base/random.hpp"
#include "spmv/pattern.hpp"

// These transformations imitate how applications derive a matrix pattern from a mesh graph.
namespace solver_advisor::spmv {

// Returns the indices of the non-negative `keys`, stably sorted by ascending key.
[[nodiscard]] std::vector<std::int32_t> sort_indices_by_key(const std::vector<std::int64_t>& keys);
// Row and column i of the result are row and column order[i] of the square `pattern`.
[[nodiscard]] Pattern permute_symmetrically(const Pattern& pattern,
                                            const std::vector<std::int32_t>& order);

// Applies a random ordering to the square `pattern`: breadth-first, multicolour, partitioned,
// shuffled or sorted by row length.
[[nodiscard]] Pattern reorder_randomly(const Pattern& pattern, base::Random& random);
// Expands each node to at most `component_count` unknowns, ordered by node or by field.
[[nodiscard]] Pattern expand_components(const Pattern& pattern, int component_count,
                                        base::Random& random);
// Removes off-diagonal entries, to imitate dropped zeros and Dirichlet rows.
[[nodiscard]] Pattern drop_random_entries(const Pattern& pattern, base::Random& random);

}  // namespace solver_advisor::spmv
