#include "io/formats.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <utility>

#include "base/text.hpp"
#include "platform/scratch_vector.hpp"

namespace solver_advisor::io {
namespace {

using base::ErrorCode;
using base::throw_error;

std::optional<double> parse_fortran_number(std::string_view text) {
  std::string normalised = base::to_lower_case(text);
  std::erase(normalised, ' ');
  std::ranges::replace(normalised, 'd', 'e');
  const std::size_t sign_position = normalised.find_last_of("+-");
  if (sign_position != std::string::npos && sign_position > 0 && !normalised.contains('e') &&
      normalised.find('.') < sign_position) {
    normalised.insert(sign_position, "e");
  }
  // The wider type lets a value below the range of double round to zero.
  const auto number = base::parse_number<long double>(normalised);
  if (!number) return std::nullopt;
  return static_cast<double>(*number);
}

}  // namespace

void check_declared_size(std::int64_t row_count, std::int64_t column_count,
                         std::int64_t entry_count) {
  constexpr std::int64_t kMaxEntryCount = 1'000'000'000;
  constexpr std::int64_t kMaxEmptyLineCount = 10'000'000;
  if (row_count < 1 || column_count < 1 || entry_count < 0) {
    throw_error(ErrorCode::invalid_file,
                "the header declares {} x {} with {} entries. The dimensions must be positive, and "
                "the entry count non-negative.",
                row_count, column_count, entry_count);
  }
  if (entry_count > kMaxEntryCount) {
    throw_error(ErrorCode::invalid_file,
                "the header declares {} entries, which exceeds the limit of {} for files. Pass "
                "larger matrices "
                "through the library.",
                entry_count, kMaxEntryCount);
  }
  if (std::max(row_count, column_count) > 2 * entry_count + kMaxEmptyLineCount) {
    throw_error(ErrorCode::invalid_file,
                "the header declares {} x {} but only {} entries, which exceeds the limit of {} "
                "empty rows or "
                "columns. Check the header.",
                row_count, column_count, entry_count, kMaxEmptyLineCount);
  }
}

double parse_value(std::string_view text, const LineReader& reader) {
  auto value = base::parse_number<double>(text);
  if (!value) value = parse_fortran_number(text);
  if (!value) {
    reader.throw_error("'{}' is not a number. Write values like -1.5e3, with a decimal point.",
                       base::make_excerpt(text));
  }
  if (!std::isfinite(*value)) {
    reader.throw_error("the value '{}' is not finite. Check the code that wrote the file.",
                       base::make_excerpt(text));
  }
  return *value;
}

EntryList::EntryList(std::int64_t row_count, std::int64_t column_count,
                     std::int64_t declared_entry_count, Symmetry symmetry, const LineReader& reader)
    : row_count_(row_count), column_count_(column_count), symmetry_(symmetry), reader_(reader) {
  check_declared_size(row_count, column_count, declared_entry_count);
  if (declared_entry_count > reader.get_remaining_bytes()) {
    reader.throw_error("the header declares {} entries, but only {} bytes follow. {}",
                       declared_entry_count, reader.get_remaining_bytes(), kTruncationRemedy);
  }
  if (symmetry != Symmetry::general && row_count != column_count) {
    reader.throw_error(
        "a symmetric matrix must be square, but this is {} x {}. Mark it as general.", row_count,
        column_count);
  }
  // The file size bounds the reservation, because the header may be wrong.
  platform::reserve_with_huge_pages(
      triplets_, std::min(declared_entry_count, reader.get_remaining_bytes() / 8) *
                     (symmetry == Symmetry::general ? 1 : 2));
}

void EntryList::add_entry(std::int64_t row, std::int64_t column, double value) {
  if (row < 1 || row > row_count_ || column < 1 || column > column_count_) {
    reader_.throw_error("entry ({}, {}) lies outside the {} x {} matrix. {}", row, column,
                        row_count_, column_count_,
                        row == 0 || column == 0
                            ? "Indices in this format count from 1: add 1 to each."
                            : "Check the size in the header.");
  }
  const auto i = static_cast<std::int32_t>(row - 1);
  const auto j = static_cast<std::int32_t>(column - 1);
  triplets_.push_back({i, j, value});
  if (symmetry_ == Symmetry::general) return;
  if (i != j) {
    (i > j ? has_lower_entry_ : has_upper_entry_) = true;
    triplets_.push_back({j, i, symmetry_ == Symmetry::skew ? -value : value});
  } else if (symmetry_ == Symmetry::skew && value != 0) {
    reader_.throw_error(
        "a skew-symmetric matrix has a zero diagonal, but row {} has {}. Mark it as general.", row,
        value);
  }
}

// Mirroring a file that already lists both triangles would silently double them.
void EntryList::reject_mirrored_duplicates() const {
  std::vector<std::pair<std::int32_t, std::int32_t>> coordinates;
  for (std::size_t index = 0; index < triplets_.size(); ++index) {
    const sparse::Triplet& triplet = triplets_[index];
    if (triplet.row == triplet.column) continue;
    coordinates.emplace_back(triplet.row, triplet.column);
    ++index;  // Skips the transposed entry that add_entry() appended.
  }
  std::ranges::sort(coordinates);
  for (const auto& [row, column] : coordinates) {
    if (std::ranges::binary_search(coordinates, std::pair(column, row))) {
      throw_error(
          ErrorCode::invalid_file,
          "the file is marked symmetric, but lists both ({0}, {1}) and ({1}, {0}). Keep one "
          "triangle, or mark it as general.",
          row + 1, column + 1);
    }
  }
}

sparse::Matrix EntryList::assemble_matrix() const {
  if (has_lower_entry_ && has_upper_entry_) reject_mirrored_duplicates();
  return sparse::assemble_matrix(row_count_, column_count_, triplets_);
}

}  // namespace solver_advisor::io
