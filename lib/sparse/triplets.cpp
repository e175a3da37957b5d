#include "sparse/triplets.hpp"

#include <numeric>
#include <utility>

#include "platform/scratch_vector.hpp"

namespace solver_advisor::sparse {

Matrix assemble_matrix(std::int64_t row_count, std::int64_t column_count,
                       const std::vector<Triplet>& triplets) {
  CompressedStorage<std::int32_t> arrays;
  arrays.offsets.assign(row_count + 1, 0);
  for (const Triplet& triplet : triplets) ++arrays.offsets[triplet.row + 1];
  std::partial_sum(arrays.offsets.begin(), arrays.offsets.end(), arrays.offsets.begin());

  platform::resize_with_huge_pages(arrays.indices, triplets.size());
  platform::resize_with_huge_pages(arrays.values, triplets.size());
  std::vector<std::int32_t> next_entries = arrays.offsets;
  for (const Triplet& triplet : triplets) {
    const std::int32_t entry = next_entries[triplet.row]++;
    arrays.indices[entry] = triplet.column;
    arrays.values[entry] = triplet.value;
  }
  return {Shape{row_count, column_count}, std::move(arrays)};
}

}  // namespace solver_advisor::sparse
