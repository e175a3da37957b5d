#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "sparse/matrix.hpp"

namespace solver_advisor::spmv {

using Row = std::vector<std::int32_t>;

// A zero-based CSR sparsity pattern with sorted rows. `indices` is the vpos array of Barreda et al.
// (2020).
struct Pattern {
  std::int32_t column_count = 0;
  std::vector<std::int32_t> offsets{0};
  std::vector<std::int32_t> indices;

  [[nodiscard]] std::int32_t get_row_count() const {
    return static_cast<std::int32_t>(offsets.size()) - 1;
  }
  [[nodiscard]] std::int64_t get_entry_count() const { return std::ssize(indices); }
  [[nodiscard]] std::span<const std::int32_t> get_row(std::int32_t row) const {
    return {indices.data() + offsets[row], indices.data() + offsets[row + 1]};
  }
  [[nodiscard]] sparse::CompressedView<std::int32_t> get_view() const {
    return {offsets, indices, {}, 0};
  }
};

// fill_row(row, columns) appends the column indices of a row in any order. Duplicate and
// out-of-range indices are discarded.
template <class RowFunction>
[[nodiscard]] Pattern build_pattern(std::int32_t row_count, std::int32_t column_count,
                                    const RowFunction& fill_row) {
  Pattern pattern{.column_count = column_count};
  pattern.offsets.reserve(row_count + 1);
  Row columns;
  for (std::int32_t row = 0; row < row_count; ++row) {
    columns.clear();
    fill_row(row, columns);
    if (!std::ranges::is_sorted(columns)) std::ranges::sort(columns);
    std::int32_t previous_column = -1;
    for (const std::int32_t column : columns) {
      if (column <= previous_column || column >= column_count) continue;
      pattern.indices.push_back(column);
      previous_column = column;
    }
    pattern.offsets.push_back(static_cast<std::int32_t>(pattern.indices.size()));
  }
  return pattern;
}

// `matrix` must support get_csr_view(). Explicit zeros are included, because an SpMV processes
// them.
[[nodiscard]] inline Pattern extract_pattern(const sparse::Matrix& matrix) {
  const sparse::CompressedView<std::int32_t>& view = matrix.get_csr_view();
  return {static_cast<std::int32_t>(matrix.get_shape().column_count),
          {view.offsets.begin(), view.offsets.end()},
          {view.indices.begin(), view.indices.end()}};
}

}  // namespace solver_advisor::spmv
