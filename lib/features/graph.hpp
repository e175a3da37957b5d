#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <variant>
#include <vector>

#include "features/features.hpp"
#include "sparse/matrix.hpp"

namespace solver_advisor::features {

// The undirected graph of A + A'. If `has_symmetric_pattern` is false, it stores the transposed
// pattern in addition to the view of A.
template <class Index>
class Graph {
 public:
  Graph(const sparse::CompressedView<Index>& lines, bool has_symmetric_pattern) : lines_(lines) {
    if (has_symmetric_pattern) return;
    transpose_.offsets.assign(lines.get_line_count() + 2, 0);
    for (const Index index : lines.indices) ++transpose_.offsets[index - lines.base + 2];
    std::partial_sum(transpose_.offsets.begin(), transpose_.offsets.end(),
                     transpose_.offsets.begin());
    transpose_.indices.resize(lines.indices.size());
    for (std::int64_t line = 0; line < lines.get_line_count(); ++line) {
      for (std::int64_t entry = lines.begin(line); entry < lines.end(line); ++entry) {
        transpose_.indices[transpose_.offsets[lines.get_index(entry) + 1]++] =
            static_cast<Index>(line);
      }
    }
  }

  [[nodiscard]] std::int64_t size() const { return lines_.get_line_count(); }

  // Overwrites `neighbours` with the neighbours of `vertex`, in ascending order.
  void list_neighbours(std::int64_t vertex, std::vector<Index>& neighbours) const {
    neighbours.assign_range(lines_.get_line_indices(vertex));
    for (Index& index : neighbours) index -= lines_.base;
    if (transpose_.offsets.empty()) return;
    const auto direct_count = std::ssize(neighbours);
    neighbours.append_range(transpose_.get_view().get_line_indices(vertex));
    std::ranges::inplace_merge(neighbours, neighbours.begin() + direct_count);
    neighbours.erase(std::ranges::unique(neighbours).begin(), neighbours.end());
  }

  // Marks the unvisited neighbours of `vertex` and appends them to the queue at `tail`. Returns the
  // new tail.
  Index* enqueue_neighbours(Index vertex, std::span<std::uint8_t> is_visited, Index* tail) const {
    tail = enqueue_line(lines_, vertex, is_visited, tail);
    return transpose_.offsets.empty()
               ? tail
               : enqueue_line(transpose_.get_view(), vertex, is_visited, tail);
  }

 private:
  static Index* enqueue_line(const sparse::CompressedView<Index>& lines, Index vertex,
                             std::span<std::uint8_t> is_visited, Index* tail) {
    const Index base = lines.base;
    for (const Index index : lines.get_line_indices(vertex)) {
      if (is_visited[index - base] != 0) continue;
      is_visited[index - base] = 1;
      *tail++ = index - base;
    }
    return tail;
  }

  sparse::CompressedView<Index> lines_;
  sparse::CompressedStorage<Index> transpose_;
};

using AnyGraph = std::variant<Graph<std::int32_t>, Graph<std::int64_t>>;

// Requires the basic features.
[[nodiscard]] AnyGraph make_graph(const sparse::Matrix& matrix, const Features& features);

}  // namespace solver_advisor::features
