#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>

#include "base/error.hpp"
#include "boundary.hpp"
#include "sparse/matrix.hpp"

namespace solver_advisor::capi {

// Creates a view of the caller's sparsity pattern. It checks the arguments but reads no element.
template <class Index>
sparse::CompressedView<Index> make_pattern_view(const sparse::Shape& shape,
                                                std::int64_t entry_count, const Index* offsets,
                                                const Index* indices, int index_base) {
  constexpr std::int64_t kMaxCount =
      std::min<std::int64_t>(std::numeric_limits<Index>::max() - 2, std::int64_t{1} << 56U);
  if (shape.row_count < 1 || shape.column_count < 1 || entry_count < 0 ||
      std::max({shape.row_count, shape.column_count, entry_count}) > kMaxCount) {
    base::throw_error(base::ErrorCode::invalid_matrix,
                      "`row_count` {}, `column_count` {} and `entry_count` {} are not valid sizes "
                      "for {}-bit indices. Check the order of the arguments.",
                      shape.row_count, shape.column_count, entry_count, 8 * sizeof(Index));
  }
  if (index_base != 0 && index_base != 1) {
    base::throw_error(base::ErrorCode::invalid_argument, "`index_base` is {}, but must be 0 or 1.",
                      index_base);
  }
  require_non_null(offsets, "offsets");
  if (entry_count > 0) require_non_null(indices, "indices");
  const std::int64_t major_dimension =
      shape.layout == sparse::Layout::by_rows ? shape.row_count : shape.column_count;
  return {std::span(offsets, major_dimension + 1),
          std::span(indices, entry_count),
          {},
          static_cast<Index>(index_base)};
}

template <class Index>
sparse::CompressedView<Index> make_matrix_view(const sparse::Shape& shape, std::int64_t entry_count,
                                               const Index* offsets, const Index* indices,
                                               const double* values, int index_base) {
  sparse::CompressedView<Index> view =
      make_pattern_view(shape, entry_count, offsets, indices, index_base);
  view.values =
      std::span(entry_count > 0 ? require_non_null(values, "values") : values, entry_count);
  return view;
}

inline sparse::Shape make_shape(std::int64_t row_count, std::int64_t column_count, int layout) {
  if (layout < 0 || layout > (SOLVER_ADVISOR_BY_COLUMNS | SOLVER_ADVISOR_ONE_TRIANGLE)) {
    base::throw_error(
        base::ErrorCode::invalid_argument,
        "`layout` is {}, but must be SOLVER_ADVISOR_BY_ROWS or SOLVER_ADVISOR_BY_COLUMNS, "
        "optionally plus SOLVER_ADVISOR_ONE_TRIANGLE.",
        layout);
  }
  const bool is_by_columns = (layout & SOLVER_ADVISOR_BY_COLUMNS) != 0;
  return {row_count, column_count,
          is_by_columns ? sparse::Layout::by_columns : sparse::Layout::by_rows,
          (layout & SOLVER_ADVISOR_ONE_TRIANGLE) != 0 ? sparse::Storage::symmetric_triangle
                                                      : sparse::Storage::full};
}

}  // namespace solver_advisor::capi
