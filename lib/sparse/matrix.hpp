#pragma once

#include <cstdint>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "sparse/compressed_storage.hpp"

namespace solver_advisor::sparse {

// A validated, read-only matrix. The indices of each line are sorted and unique.
class Matrix {
 public:
  // Views the arrays, which must outlive the matrix, and copies them only to sort indices or sum
  // duplicates. Throws if they are invalid; the message uses the caller's index base.
  template <class Index>
  Matrix(const Shape& shape, const CompressedView<Index>& lines);
  Matrix(const Shape& shape, CompressedStorage<std::int32_t> arrays);

  [[nodiscard]] const Shape& get_shape() const { return shape_; }
  [[nodiscard]] std::int64_t get_row_count() const { return shape_.row_count; }
  [[nodiscard]] double get_max_magnitude() const { return magnitudes_.max_magnitude; }
  [[nodiscard]] bool has_stored_zeros() const { return magnitudes_.min_magnitude == 0; }
  // Returns the index base for messages: that of the caller's arrays, or 1 for a file.
  [[nodiscard]] int get_index_base() const { return index_base_; }

  // Requires a matrix with 32-bit indices in full CSR storage, as read_matrix(), assemble_matrix()
  // and to_csr_matrix() return.
  [[nodiscard]] const CompressedView<std::int32_t>& get_csr_view() const {
    return std::get<0>(view_);
  }

  // Calls `visitor` with the CompressedView of the matrix's index type.
  template <class Visitor>
  decltype(auto) visit_view(  // NOLINT(modernize-use-nodiscard): many visitors return nothing.
      const Visitor& visitor) const {
    return std::visit(visitor, view_);
  }

 private:
  template <class Index>
  void take_ownership(CompressedStorage<Index> arrays);

  Shape shape_;
  std::variant<CompressedView<std::int32_t>, CompressedView<std::int64_t>> view_;
  std::shared_ptr<const void> owned_arrays_;
  MagnitudeRange magnitudes_;
  int index_base_ = 0;
};

void require_square(const Matrix& matrix);

// Computes y = A x, or y = A' x if `transposed` is set.
void multiply_vector(const Matrix& matrix, std::span<const double> x, std::span<double> y,
                     bool transposed = false);

// Calls visitor(row, column, value) for each entry, including those implied by symmetry.
template <class Visitor>
void for_each_entry(const Matrix& matrix, const Visitor& visitor) {
  const bool is_row_major = matrix.get_shape().layout == Layout::by_rows;
  const bool is_triangle = matrix.get_shape().storage == Storage::symmetric_triangle;
  matrix.visit_view([&](const auto& lines) {
    for (std::int64_t line = 0; line < lines.get_line_count(); ++line) {
      for (std::int64_t entry = lines.begin(line); entry < lines.end(line); ++entry) {
        const std::int64_t index = lines.get_index(entry);
        if (is_row_major || is_triangle) visitor(line, index, lines.values[entry]);
        if (is_triangle ? index != line : !is_row_major) visitor(index, line, lines.values[entry]);
      }
    }
  });
}

// Returns a CSR copy that includes the entries implied by symmetry. Its rows are sorted, because
// for_each_entry() visits the lines in order.
template <class Index>
[[nodiscard]] CompressedStorage<Index> copy_full_rows(const Matrix& matrix, bool with_values) {
  CompressedStorage<Index> rows{.offsets = std::vector<Index>(matrix.get_row_count() + 2)};
  for_each_entry(matrix, [&](std::int64_t row, std::int64_t, double) { ++rows.offsets[row + 2]; });
  std::partial_sum(rows.offsets.begin(), rows.offsets.end(), rows.offsets.begin());
  rows.indices.resize(rows.offsets.back());
  if (with_values) rows.values.resize(rows.offsets.back());
  for_each_entry(matrix, [&](std::int64_t row, std::int64_t column, double value) {
    const Index entry = rows.offsets[row + 1]++;
    rows.indices[entry] = static_cast<Index>(column);
    if (with_values) rows.values[entry] = value;
  });
  rows.offsets.pop_back();
  return rows;
}

// Returns a copy in full, 0-based CSR storage with 32-bit indices. Throws if `matrix` has more than
// 1e9 rows or entries.
[[nodiscard]] Matrix to_csr_matrix(const Matrix& matrix);

[[nodiscard]] std::string compute_pattern_hash(const CompressedView<std::int32_t>& rows);
// Hashes the pattern and the values. `matrix` must support get_csr_view().
[[nodiscard]] std::string compute_content_hash(const Matrix& matrix);
[[nodiscard]] std::string compute_vector_hash(std::span<const double> values);

}  // namespace solver_advisor::sparse
