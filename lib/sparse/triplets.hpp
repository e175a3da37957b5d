#pragma once

#include <cstdint>
#include <vector>

#include "sparse/matrix.hpp"

namespace solver_advisor::sparse {

// A matrix entry with 0-based indices.
struct Triplet {
  std::int32_t row;
  std::int32_t column;
  double value;
};

// Returns a full CSR matrix with duplicates summed. All indices must be in range.
[[nodiscard]] Matrix assemble_matrix(std::int64_t row_count, std::int64_t column_count,
                                     const std::vector<Triplet>& triplets);

}  // namespace solver_advisor::sparse
