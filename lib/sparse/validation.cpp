#include "sparse/validation.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "base/error.hpp"
#include "base/simd.hpp"
#include "platform/parallel_invoke.hpp"

namespace solver_advisor::sparse {
namespace {

using base::ErrorCode;
using base::throw_error;

struct Axes {
  const char* line_name;
  const char* index_name;
  std::int64_t index_count;
};

Axes get_axes(const Shape& shape) {
  return shape.layout == Layout::by_rows ? Axes{"row", "column", shape.column_count}
                                         : Axes{"column", "row", shape.row_count};
}

template <class Index>
struct IndexSummary {
  Index minimum = std::numeric_limits<Index>::max();
  Index maximum = std::numeric_limits<Index>::min();
  // The number of indices that do not exceed their predecessor.
  std::int64_t descent_count = 0;
};

template <class Index>
SOLVER_ADVISOR_VECTORISED IndexSummary<Index> summarise_indices(std::span<const Index> indices) {
  Index minimum = indices[0];
  Index maximum = indices[0];
  Index descent_count = 0;
  for (std::size_t entry = 1; entry < indices.size(); ++entry) {
    minimum = std::min(minimum, indices[entry]);
    maximum = std::max(maximum, indices[entry]);
    descent_count += static_cast<Index>(indices[entry] <= indices[entry - 1]);
  }
  return {minimum, maximum, descent_count};
}

template <class Index>
SOLVER_ADVISOR_VECTORISED bool has_decrease(std::span<const Index> offsets) {
  Index decrease_flags = 0;
  for (std::size_t line = 1; line < offsets.size(); ++line)
    decrease_flags |= static_cast<Index>(offsets[line] < offsets[line - 1]);
  return decrease_flags != 0;
}

template <class Index>
void check_offsets(const Axes& axes, const CompressedView<Index>& lines) {
  if (lines.offsets.front() != lines.base) {
    throw_error(
        ErrorCode::invalid_matrix,
        "the first {} offset is {}, but index_base is {}. If the arrays count from {}, pass "
        "index_base {}.",
        axes.line_name, lines.offsets.front(), lines.base, 1 - lines.base, 1 - lines.base);
  }
  if (has_decrease(lines.offsets)) {
    const auto decrease = std::ranges::is_sorted_until(lines.offsets);
    throw_error(
        ErrorCode::invalid_matrix,
        "{} {} starts at offset {} but ends at {}. Offsets must never decrease; check the index "
        "width and the order of the arguments.",
        axes.line_name, decrease - lines.offsets.begin() - 1 + lines.base, *(decrease - 1),
        *decrease);
  }
  if (lines.offsets.back() - lines.base != std::ssize(lines.indices)) {
    throw_error(ErrorCode::invalid_matrix,
                "the offsets describe {} entries, but the declared entry count is {}. Pass one "
                "offset per {} plus one, and the number of stored entries.",
                lines.offsets.back() - lines.base, lines.indices.size(), axes.line_name);
  }
}

// Locates the first invalid entry and throws. It runs only after a vectorised check has failed.
template <class Index>
void report_invalid_entry(const Axes& axes, const CompressedView<Index>& lines) {
  for (std::int64_t line = 0; line < lines.get_line_count(); ++line) {
    for (std::int64_t entry = lines.begin(line); entry < lines.end(line); ++entry) {
      const std::int64_t index = lines.indices[entry];
      const std::int64_t max_index = axes.index_count - 1 + lines.base;
      if (index < lines.base || index > max_index) {
        const bool is_valid_in_other_base = index == (lines.base == 0 ? max_index + 1 : 0);
        throw_error(ErrorCode::invalid_matrix,
                    "{} {} has {} index {}, but index_base {} allows only {}..{}. {}",
                    axes.line_name, line + lines.base, axes.index_name, index, lines.base,
                    lines.base, max_index,
                    is_valid_in_other_base ? "Offsets and indices must both count from index_base."
                                           : "Check the matrix's size and the index width.");
      }
      if (!lines.values.empty() && !std::isfinite(lines.values[entry])) {
        throw_error(
            ErrorCode::invalid_matrix,
            "{} {}, {} {} holds {}. Values must be finite; check the code that assembles this {}.",
            axes.line_name, line + lines.base, axes.index_name, index, lines.values[entry],
            axes.line_name);
      }
    }
  }
}

template <class Index>
void check_one_triangle(const Axes& axes, const CompressedView<Index>& lines) {
  bool has_entry_before_diagonal = false;
  bool has_entry_after_diagonal = false;
  for (std::int64_t line = 0; line < lines.get_line_count(); ++line) {
    for (std::int64_t entry = lines.begin(line); entry < lines.end(line); ++entry) {
      has_entry_before_diagonal |= lines.get_index(entry) < line;
      has_entry_after_diagonal |= lines.get_index(entry) > line;
    }
    if (has_entry_before_diagonal && has_entry_after_diagonal) {
      throw_error(ErrorCode::invalid_matrix,
                  "the matrix is declared as one triangle, but has entries on both sides of the "
                  "diagonal (detected at {} {}). Pass it as a full matrix.",
                  axes.line_name, line + lines.base);
    }
  }
}

template <class Index>
std::int64_t count_descents_between_lines(const CompressedView<Index>& lines) {
  std::int64_t descent_count = 0;
  for (std::int64_t line = 1; line < lines.get_line_count(); ++line) {
    const std::int64_t first = lines.begin(line);
    if (first > 0 && first < lines.end(line)) {
      descent_count += static_cast<int>(lines.indices[first] <= lines.indices[first - 1]);
    }
  }
  return descent_count;
}

}  // namespace

// Compares bit patterns, in which NaN and Inf are greater than every finite magnitude.
SOLVER_ADVISOR_VECTORISED MagnitudeRange compute_magnitude_range(std::span<const double> values) {
  constexpr std::int64_t kMagnitudeMask = std::numeric_limits<std::int64_t>::max();
  std::int64_t minimum = kMagnitudeMask;
  std::int64_t maximum = 0;
  for (const double value : values) {
    minimum = std::min(minimum, std::bit_cast<std::int64_t>(value) & kMagnitudeMask);
    maximum = std::max(maximum, std::bit_cast<std::int64_t>(value) & kMagnitudeMask);
  }
  return {std::bit_cast<double>(minimum), std::bit_cast<double>(maximum)};
}

template <class Index>
ValidationResult validate_arrays(const Shape& shape, const CompressedView<Index>& lines) {
  const Axes axes = get_axes(shape);
  check_offsets(axes, lines);
  if (lines.indices.empty()) return {true};

  IndexSummary<Index> summary;
  MagnitudeRange magnitudes;
  platform::parallel_invoke(
      platform::should_use_second_thread(lines.values.size()),
      [&] {
        summary = summarise_indices(lines.indices);
        summary.descent_count -= count_descents_between_lines(lines);
      },
      [&] { magnitudes = compute_magnitude_range(lines.values); });
  if (summary.minimum < lines.base || summary.maximum - lines.base >= axes.index_count ||
      !std::isfinite(magnitudes.max_magnitude)) {
    report_invalid_entry(axes, lines);
  }
  if (shape.storage == Storage::symmetric_triangle) check_one_triangle(axes, lines);
  return {summary.descent_count == 0, magnitudes};
}

template ValidationResult validate_arrays(const Shape&, const CompressedView<std::int32_t>&);
template ValidationResult validate_arrays(const Shape&, const CompressedView<std::int64_t>&);

}  // namespace solver_advisor::sparse
