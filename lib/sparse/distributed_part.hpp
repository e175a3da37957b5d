#pragma once

#include <cstdint>
#include <vector>

#include "base/communicator.hpp"
#include "sparse/matrix.hpp"

namespace solver_advisor::sparse {

// One rank's part of a row-distributed matrix, excluding its diagonal block, which is a separate
// Matrix.
struct DistributedPart {
  base::Communicator communicator;
  // Holds the first row of each rank, followed by the global row count.
  std::vector<std::int64_t> row_starts;
  // Holds the local rows' entries outside the diagonal block, with sorted global column indices.
  CompressedStorage<std::int64_t> off_diagonal_block;
  // The largest absolute value of an entry, over all ranks and both blocks.
  double max_magnitude = 0;

  [[nodiscard]] std::int64_t get_first_row() const { return row_starts[communicator.get_rank()]; }
  [[nodiscard]] int find_owner_rank(std::int64_t row) const;

  // Calls visitor(local_row, global_column, value) for each entry of `off_diagonal_block`.
  template <class Visitor>
  void for_each_off_diagonal_entry(const Visitor& visitor) const {
    const CompressedView<std::int64_t> lines = off_diagonal_block.get_view();
    for (std::int64_t row = 0; row < lines.get_line_count(); ++row) {
      for (std::int64_t entry = lines.begin(row); entry < lines.end(row); ++entry)
        visitor(row, lines.get_index(entry), lines.values[entry]);
    }
  }
};

// Collective. Validates and copies `off_diagonal_block`. An error on any rank is thrown on all
// ranks.
template <class Index>
[[nodiscard]] DistributedPart make_distributed_part(
    const base::Communicator& communicator, const Matrix& diagonal_block,
    const CompressedView<Index>& off_diagonal_block);

// A null `part` denotes a sequential matrix, whose communicator has one rank.
[[nodiscard]] inline base::Communicator get_communicator(const DistributedPart* part) {
  return part != nullptr ? part->communicator : base::Communicator();
}

}  // namespace solver_advisor::sparse
