#include "features/submatrix.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "features/breadth_first_search.hpp"

namespace solver_advisor::features {
namespace {

// Returns the scaled lines of `vertices`, restricted to the indices in `vertices`.
template <class Index>
sparse::CompressedStorage<std::int32_t> restrict_lines(const sparse::CompressedView<Index>& lines,
                                                       const std::vector<std::int64_t>& vertices,
                                                       const std::vector<double>& scales,
                                                       double sign) {
  const std::int64_t first_vertex = vertices.front();
  std::vector<std::int32_t> local_indices(vertices.back() - first_vertex + 1, -1);
  std::size_t max_entry_count = 0;
  for (std::int32_t local_index = 0; local_index < std::ssize(vertices); ++local_index) {
    local_indices[vertices[local_index] - first_vertex] = local_index;
    max_entry_count +=
        1 + std::min<std::size_t>(vertices.size(), lines.end(vertices[local_index]) -
                                                       lines.begin(vertices[local_index]));
  }
  sparse::CompressedStorage<std::int32_t> restricted{.offsets = {0}};
  restricted.indices.reserve(max_entry_count);
  restricted.values.reserve(max_entry_count);
  for (std::int32_t line = 0; line < std::ssize(vertices); ++line) {
    const auto append_entry = [&](std::int32_t local_index, double value) {
      restricted.indices.push_back(local_index);
      restricted.values.push_back(sign * (value * scales[line]) * scales[local_index]);
    };
    bool has_diagonal = false;
    for (std::int64_t entry = lines.begin(vertices[line]); entry < lines.end(vertices[line]);
         ++entry) {
      const auto offset = static_cast<std::size_t>(lines.get_index(entry) - first_vertex);
      const std::int32_t local_index = offset < local_indices.size() ? local_indices[offset] : -1;
      if (local_index < 0) continue;
      if (local_index > line && !has_diagonal) append_entry(line, 0);
      has_diagonal |= local_index >= line;
      append_entry(local_index, lines.values[entry]);
    }
    if (!has_diagonal) append_entry(line, 0);
    restricted.offsets.push_back(static_cast<std::int32_t>(restricted.indices.size()));
  }
  return restricted;
}

sparse::CompressedStorage<std::int32_t> to_full_csr(sparse::Shape shape,
                                                    sparse::CompressedStorage<std::int32_t> lines) {
  if (shape.layout == sparse::Layout::by_rows && shape.storage == sparse::Storage::full)
    return lines;
  shape.row_count = shape.column_count = std::ssize(lines.offsets) - 1;
  return sparse::copy_full_rows<std::int32_t>(sparse::Matrix(shape, std::move(lines)),
                                              /*with_values=*/true);
}

}  // namespace

Submatrix extract_submatrix(const sparse::Matrix& matrix, const AnyGraph& any_graph,
                            const MatrixStatistics& statistics, const Features& features,
                            double entry_count) {
  constexpr double kMinRowCount = 48;
  const auto row_count = static_cast<std::int64_t>(std::min(
      static_cast<double>(matrix.get_row_count()),
      std::max(kMinRowCount, entry_count / std::max(1.0, features[Feature::mean_row_nonzeros]))));
  Ball ball;
  if (row_count < matrix.get_row_count()) {
    ball = find_ball(any_graph, row_count);
  } else {
    ball = {std::vector<std::int64_t>(row_count), features[Feature::graph_depth]};
    std::ranges::iota(ball.vertices, 0);
  }
  std::vector<double> scales(row_count);
  std::ranges::transform(ball.vertices, scales.begin(), [&](std::int64_t row) {
    return compute_equilibration_scale(statistics.diagonal[row], statistics.row_sums[row]);
  });
  return {to_full_csr(matrix.get_shape(), matrix.visit_view([&](const auto& lines) {
            return restrict_lines(lines, ball.vertices, scales, get_diagonal_sign(features));
          })),
          ball.level_count};
}

}  // namespace solver_advisor::features
