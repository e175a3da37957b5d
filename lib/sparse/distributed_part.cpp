#include "sparse/distributed_part.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace solver_advisor::sparse {

int DistributedPart::find_owner_rank(std::int64_t row) const {
  return static_cast<int>(std::ranges::upper_bound(row_starts, row) - row_starts.begin() - 1);
}

template <class Index>
DistributedPart make_distributed_part(const base::Communicator& communicator,
                                      const Matrix& diagonal_block,
                                      const CompressedView<Index>& off_diagonal_block) {
  DistributedPart part{.communicator = communicator, .row_starts = {0}};
  for (const double row_count :
       communicator.all_gather_scalar(static_cast<double>(diagonal_block.get_row_count())))
    part.row_starts.push_back(part.row_starts.back() + static_cast<std::int64_t>(row_count));
  if (part.row_starts.back() == 0)
    base::throw_error(base::ErrorCode::invalid_matrix,
                      "the global row count is 0, but must be positive.");
  communicator.run_and_propagate_error([&] {
    const Matrix validated({diagonal_block.get_row_count(), part.row_starts.back()},
                           off_diagonal_block);
    part.off_diagonal_block = copy_full_rows<std::int64_t>(validated, /*with_values=*/true);
    part.max_magnitude =
        std::max(diagonal_block.get_max_magnitude(), validated.get_max_magnitude());
    for (const std::int64_t column : part.off_diagonal_block.indices) {
      if (column >= part.get_first_row() &&
          column < part.get_first_row() + diagonal_block.get_row_count()) {
        base::throw_error(base::ErrorCode::invalid_matrix,
                          "the off-diagonal block has an entry in column {}, which this rank owns. "
                          "Move the entry to the diagonal block.",
                          column + off_diagonal_block.base);
      }
    }
  });
  communicator.all_reduce_max_scalars(part.max_magnitude);
  return part;
}

template DistributedPart make_distributed_part(const base::Communicator&, const Matrix&,
                                               const CompressedView<std::int32_t>&);
template DistributedPart make_distributed_part(const base::Communicator&, const Matrix&,
                                               const CompressedView<std::int64_t>&);

}  // namespace solver_advisor::sparse
