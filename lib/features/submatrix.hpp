#pragma once

#include <cstdint>

#include "features/features.hpp"
#include "features/graph.hpp"
#include "features/matrix_statistics.hpp"
#include "sparse/matrix.hpp"

namespace solver_advisor::features {

// The principal submatrix of a ball in the matrix graph, in the original row order. It does not
// depend on the storage of the matrix.
struct Submatrix {
  // The rows are scaled symmetrically to a diagonal near 1, and each stores its diagonal entry.
  sparse::CompressedStorage<std::int32_t> rows;
  // The number of breadth-first levels of the ball.
  double level_count = 0;
};

// Selects rows that have about `entry_count` nonzeros in `matrix`, or all rows if it has fewer.
// Requires the features up to the graph stage.
[[nodiscard]] Submatrix extract_submatrix(const sparse::Matrix& matrix, const AnyGraph& any_graph,
                                          const MatrixStatistics& statistics,
                                          const Features& features, double entry_count);

}  // namespace solver_advisor::features
