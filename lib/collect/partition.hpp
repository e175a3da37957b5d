#pragma once

#include <cstdint>
#include <vector>

#include "features/features.hpp"
#include "sparse/matrix.hpp"

namespace solver_advisor::collect {

struct Partition {
  sparse::Matrix matrix;
  // Part p owns the rows in [row_starts[p], row_starts[p + 1]).
  std::vector<std::int32_t> row_starts;
};

// Permutes `matrix` symmetrically into `part_count` equal parts, to emulate an application's
// partitioner. It splits the natural or the breadth-first ordering, whichever has the smaller edge
// cut. Blocks are not split, and rows keep their order within a part. `features` must include
// Stage::graph.
[[nodiscard]] Partition partition_matrix(const sparse::Matrix& matrix,
                                         const features::Features& features, int part_count);

// Splits the rows into `part_count` equal ranges of whole blocks, without permuting them.
[[nodiscard]] Partition partition_contiguously(const sparse::Matrix& matrix, int block_size,
                                               int part_count);

}  // namespace solver_advisor::collect
