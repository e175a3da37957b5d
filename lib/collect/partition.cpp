#include "collect/partition.hpp"

#include <algorithm>
#include <numeric>

#include "features/breadth_first_search.hpp"
#include "features/graph.hpp"
#include "sparse/triplets.hpp"

namespace solver_advisor::collect {
namespace {

// Returns the part of each row. A block is assigned when its first row occurs in `row_order`.
std::vector<int> assign_parts(const std::vector<std::int64_t>& row_order, std::int64_t block_size,
                              int part_count) {
  std::vector<int> row_parts(row_order.size(), -1);
  std::int64_t assigned_count = 0;
  for (const std::int64_t row : row_order) {
    if (row_parts[row] >= 0) continue;
    std::fill_n(row_parts.begin() + row / block_size * block_size, block_size,
                static_cast<int>(assigned_count * part_count / std::ssize(row_order)));
    assigned_count += block_size;
  }
  return row_parts;
}

std::int64_t compute_edge_cut(const sparse::Matrix& matrix, const std::vector<int>& row_parts) {
  std::int64_t edge_cut = 0;
  sparse::for_each_entry(matrix, [&](std::int64_t row, std::int64_t column, double /*value*/) {
    edge_cut += row_parts[row] != row_parts[column] ? 1 : 0;
  });
  return edge_cut;
}

}  // namespace

Partition partition_contiguously(const sparse::Matrix& matrix, int block_size, int part_count) {
  const std::int64_t block_count = matrix.get_row_count() / block_size;
  Partition partition{matrix};
  for (int part = 0; part <= part_count; ++part) {
    partition.row_starts.push_back(
        static_cast<std::int32_t>(block_count * part / part_count * block_size));
  }
  return partition;
}

Partition partition_matrix(const sparse::Matrix& matrix, const features::Features& features,
                           int part_count) {
  if (part_count == 1) return partition_contiguously(matrix, 1, 1);
  const std::int64_t row_count = matrix.get_row_count();
  const auto block_size = static_cast<std::int64_t>(features[features::Feature::block_size]);
  std::vector<std::int64_t> natural_order(row_count);
  std::ranges::iota(natural_order, 0);
  const std::vector<int> natural_parts = assign_parts(natural_order, block_size, part_count);
  const std::vector<int> breadth_first_parts =
      assign_parts(features::compute_breadth_first_order(features::make_graph(matrix, features)),
                   block_size, part_count);
  const std::vector<int>& row_parts =
      compute_edge_cut(matrix, natural_parts) <= compute_edge_cut(matrix, breadth_first_parts)
          ? natural_parts
          : breadth_first_parts;

  // A counting sort by part gives the permutation.
  std::vector<std::int32_t> row_starts(part_count + 1);
  for (const int part : row_parts) ++row_starts[part + 1];
  std::partial_sum(row_starts.begin(), row_starts.end(), row_starts.begin());
  std::vector<std::int32_t> next_rows = row_starts;
  std::vector<std::int32_t> permutation(row_count);
  for (std::int64_t row = 0; row < row_count; ++row) permutation[row] = next_rows[row_parts[row]]++;
  std::vector<sparse::Triplet> entries;
  sparse::for_each_entry(matrix, [&](std::int64_t row, std::int64_t column, double value) {
    entries.push_back({permutation[row], permutation[column], value});
  });
  return {sparse::assemble_matrix(row_count, row_count, entries), row_starts};
}

}  // namespace solver_advisor::collect
