#include "sparse/matrix.hpp"

#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.hpp"
#include "base/format.hpp"
#include "platform/scratch_vector.hpp"
#include "sparse/validation.hpp"

namespace solver_advisor::sparse {
namespace {

using base::ErrorCode;
using base::throw_error;

template <class Index>
CompressedStorage<Index> sort_and_sum_duplicates(const CompressedView<Index>& lines,
                                                 int index_base) {
  CompressedStorage<Index> result{std::vector<Index>(lines.offsets.size())};
  platform::resize_with_huge_pages(result.indices, lines.indices.size());
  platform::resize_with_huge_pages(result.values, lines.values.size());
  std::vector<std::pair<Index, double>> entries;
  Index entry_count = 0;
  for (std::int64_t line = 0; line < lines.get_line_count(); ++line) {
    const std::int64_t first = lines.begin(line);
    entries.resize(lines.end(line) - first);
    for (std::int64_t entry = 0; entry < std::ssize(entries); ++entry)
      entries[entry] = {static_cast<Index>(lines.get_index(first + entry)),
                        lines.values[first + entry]};
    std::ranges::sort(entries);
    Index previous_index = -1;
    for (const auto& [index, value] : entries) {
      if (index != std::exchange(previous_index, index)) {
        result.indices[entry_count] = index;
        result.values[entry_count++] = value;
        continue;
      }
      result.values[entry_count - 1] += value;
      if (!std::isfinite(result.values[entry_count - 1])) {
        throw_error(
            ErrorCode::invalid_matrix,
            "the duplicate entries at ({}, {}) overflow when summed. Scale the matrix down.",
            line + index_base, index + index_base);
      }
    }
    result.offsets[line + 1] = entry_count;
  }
  result.indices.resize(entry_count);
  result.values.resize(entry_count);
  return result;
}

template <class T>
uLong update_crc32(uLong seed, std::span<const T> elements) {
  return crc32_z(seed, reinterpret_cast<const Bytef*>(elements.data()), elements.size_bytes());
}

}  // namespace

template <class Index>
Matrix::Matrix(const Shape& shape, const CompressedView<Index>& lines)
    : shape_(shape), view_(lines), index_base_(static_cast<int>(lines.base)) {
  if (shape.storage == Storage::symmetric_triangle) require_square(*this);
  const ValidationResult validation = validate_arrays(shape, lines);
  magnitudes_ = validation.magnitudes;
  if (!validation.is_canonical) take_ownership(sort_and_sum_duplicates(lines, index_base_));
}

// Matrix files use 1-based indices, so messages do too.
Matrix::Matrix(const Shape& shape, CompressedStorage<std::int32_t> arrays)
    : shape_(shape), index_base_(1) {
  take_ownership(std::move(arrays));
}

template <class Index>
void Matrix::take_ownership(CompressedStorage<Index> arrays) {
  const ValidationResult validation = validate_arrays(shape_, arrays.get_view());
  if (!validation.is_canonical) arrays = sort_and_sum_duplicates(arrays.get_view(), index_base_);
  magnitudes_ = (validation.is_canonical ? validation : validate_arrays(shape_, arrays.get_view()))
                    .magnitudes;
  const auto storage = std::make_shared<const CompressedStorage<Index>>(std::move(arrays));
  view_ = storage->get_view();
  owned_arrays_ = storage;
}

template Matrix::Matrix(const Shape&, const CompressedView<std::int32_t>&);
template Matrix::Matrix(const Shape&, const CompressedView<std::int64_t>&);

void require_square(const Matrix& matrix) {
  const Shape& shape = matrix.get_shape();
  if (shape.row_count != shape.column_count) {
    throw_error(
        ErrorCode::invalid_matrix,
        "the matrix is not square: it has {} rows and {} columns. For a least-squares problem, "
        "use PETSc's -ksp_type lsqr, or pass the augmented system.",
        shape.row_count, shape.column_count);
  }
}

void multiply_vector(const Matrix& matrix, std::span<const double> x, std::span<double> y,
                     bool transposed) {
  const bool is_triangle = matrix.get_shape().storage == Storage::symmetric_triangle;
  if (is_triangle || transposed == (matrix.get_shape().layout == Layout::by_rows)) {
    std::ranges::fill(y, 0.0);
    for_each_entry(matrix, [&](std::int64_t row, std::int64_t column, double value) {
      y[transposed ? column : row] += value * x[transposed ? row : column];
    });
    return;
  }
  matrix.visit_view([&](const auto lines) {
    for (std::int64_t line = 0; line < lines.get_line_count(); ++line) {
      const auto compute_term = [&](std::int64_t entry) {
        return lines.values[entry] * x[lines.get_index(entry)];
      };
      const std::int64_t end = lines.end(line);
      std::int64_t entry = lines.begin(line);
      double sum = 0;
      // Adding the terms in pairs halves the dependency chain on `sum`.
      for (; entry + 1 < end; entry += 2) sum += compute_term(entry) + compute_term(entry + 1);
      y[line] = entry < end ? sum + compute_term(entry) : sum;
    }
  });
}

std::string compute_pattern_hash(const CompressedView<std::int32_t>& rows) {
  return base::format("p{:08x}", update_crc32(update_crc32(0, rows.offsets), rows.indices));
}

std::string compute_content_hash(const Matrix& matrix) {
  const CompressedView<std::int32_t>& rows = matrix.get_csr_view();
  return base::format("{}{}", compute_pattern_hash(rows), compute_vector_hash(rows.values));
}

std::string compute_vector_hash(std::span<const double> values) {
  return base::format("v{:08x}", update_crc32(0, values));
}

Matrix to_csr_matrix(const Matrix& matrix) {
  constexpr std::int64_t kMaxCount = 1'000'000'000;
  const std::int64_t entry_count =
      matrix.visit_view([](const auto& lines) { return std::ssize(lines.indices); });
  if (matrix.get_row_count() > kMaxCount || entry_count > kMaxCount) {
    throw_error(ErrorCode::invalid_matrix,
                "the matrix has {} rows and {} entries, but a copy with 32-bit indices allows at "
                "most {} of each.",
                matrix.get_row_count(), entry_count, kMaxCount);
  }
  return {Shape{matrix.get_row_count(), matrix.get_shape().column_count},
          copy_full_rows<std::int32_t>(matrix, true)};
}

}  // namespace solver_advisor::sparse
