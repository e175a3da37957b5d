#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace solver_advisor::sparse {

enum class Layout { by_rows, by_columns };
enum class Storage { full, symmetric_triangle };

struct Shape {
  std::int64_t row_count = 0;
  std::int64_t column_count = 0;
  Layout layout = Layout::by_rows;
  Storage storage = Storage::full;
};

// A non-owning view of CSR or CSC arrays. A line is a row in CSR and a column in CSC. The scalar
// accessors return 0-based values for either index base.
template <class Index>
struct CompressedView {
  std::span<const Index> offsets;
  std::span<const Index> indices;
  std::span<const double> values;
  Index base = 0;

  [[nodiscard]] std::int64_t get_line_count() const { return std::ssize(offsets) - 1; }
  [[nodiscard]] std::int64_t begin(std::int64_t line) const { return offsets[line] - base; }
  [[nodiscard]] std::int64_t end(std::int64_t line) const { return offsets[line + 1] - base; }
  [[nodiscard]] std::int64_t get_index(std::int64_t entry) const {
    return std::int64_t{indices[entry]} - base;
  }
  // Unlike get_index(), this returns the indices as stored, in the view's index base.
  [[nodiscard]] std::span<const Index> get_line_indices(std::int64_t line) const {
    return indices.subspan(begin(line), end(line) - begin(line));
  }
};

// Owns 0-based CSR or CSC arrays.
template <class Index>
struct CompressedStorage {
  std::vector<Index> offsets;
  std::vector<Index> indices;
  std::vector<double> values;

  [[nodiscard]] CompressedView<Index> get_view() const { return {offsets, indices, values, 0}; }
};

// The range of the absolute values of the stored entries.
struct MagnitudeRange {
  double min_magnitude = 0;
  double max_magnitude = 0;
};

}  // namespace solver_advisor::sparse
