#include "features/matrix_statistics.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "base/simd.hpp"
#include "features/sweep.hpp"
#include "platform/parallel_invoke.hpp"

namespace solver_advisor::features {
namespace {

struct ValueTotals {
  std::int64_t one_count = 0;
  std::int64_t positive_count = 0;
  double scaled_square_sum = 0;
};

SOLVER_ADVISOR_VECTORISED ValueTotals accumulate_values(std::span<const double> values,
                                                        double scale, ValueTotals initial = {}) {
  std::int64_t one_count = initial.one_count;
  std::int64_t positive_count = initial.positive_count;
  double square_sum = initial.scaled_square_sum;
  const double* const data = values.data();
#pragma omp simd reduction(+ : one_count, positive_count, square_sum)
  for (std::size_t entry = 0; entry < values.size(); ++entry) {
    const double value = data[entry];
    one_count += static_cast<std::int64_t>(value == 1);
    positive_count += static_cast<std::int64_t>(value > 0);
    square_sum += (value * scale) * (value * scale);
  }
  return {one_count, positive_count, square_sum};
}

SOLVER_ADVISOR_VECTORISED void subtract_diagonal(MatrixStatistics& result) {
  const double* const diagonal = result.diagonal.data();
  double* const row_sums = result.row_sums.data();
  double* const column_sums = result.column_sums.data();
#pragma omp simd
  for (std::size_t row = 0; row < result.diagonal.size(); ++row) {
    row_sums[row] -= std::abs(diagonal[row]);
    column_sums[row] -= std::abs(diagonal[row]);
  }
}

template <class View>
ValueTotals sweep_rows(const View view, double scale, MatrixStatistics& result) {
  const std::int64_t row_count = result.row_count;
  // On one thread, the kernels alternate on chunks that fit in the cache. Two threads use the same
  // chunks, so that the rounding of the sums is identical.
  const std::int64_t chunk_row_count = 1 + 16'000 * row_count / (1 + view.get_row_start(row_count));
  const auto run_in_chunks = [&](const auto&... kernels) {
    for (std::int64_t first_row = 0; first_row < row_count; first_row += chunk_row_count)
      (kernels(first_row, std::min(row_count, first_row + chunk_row_count)), ...);
  };
  TransposeMatcher matcher(view, row_count);
  LineTotals lines;
  ValueTotals values;
  const auto match_rows = [&](std::int64_t first_row, std::int64_t end_row) {
    matcher.match_rows(first_row, end_row, result.diagonal.data());
  };
  const auto sum_rows = [&](std::int64_t first_row, std::int64_t end_row) {
    values = accumulate_values(
        {view.values + view.get_row_start(first_row), view.values + view.get_row_start(end_row)},
        scale, values);
    lines = sum_lines(view, first_row, end_row, lines, result.row_sums.data(), result.column_sums);
  };
  // Each kernel zeroes its own arrays, so that they never enter the other thread's cache.
  const auto clear_sums = [&] {
    result.row_sums.resize(row_count);
    result.column_sums.resize(row_count);
  };
  result.row_sums.reserve(row_count);
  result.column_sums.reserve(row_count);
  if (platform::should_use_second_thread(view.get_row_start(row_count))) {
    platform::parallel_invoke(
        true,
        [&] {
          result.diagonal.resize(row_count);
          run_in_chunks(match_rows);
        },
        [&] {
          clear_sums();
          run_in_chunks(sum_rows);
        });
  } else {
    result.diagonal.resize(row_count);
    clear_sums();
    run_in_chunks(sum_rows, match_rows);
  }
  result.stored_diagonal_count = matcher.stored_diagonal_count;
  result.max_row_length = lines.max_row_length;
  result.pairs = matcher.pairs;
  result.upper = matcher.upper;
  result.upper.bandwidth = lines.upper_bandwidth;
  result.lower = {lines.nonzero_count - matcher.nonzero_diagonal_count - result.upper.nonzero_count,
                  lines.lower_bandwidth, result.upper.distance_sum - lines.signed_distance_sum};
  return values;
}

template <std::int64_t kBase, class Index>
ValueTotals sweep_rows(const sparse::CompressedView<Index>& lines, bool has_zeros, double scale,
                       MatrixStatistics& result) {
  const auto& [offsets, indices, values, base] = lines;
  return has_zeros
             ? sweep_rows(
                   StaticView<Index, kBase, true>{offsets.data(), indices.data(), values.data()},
                   scale, result)
             : sweep_rows(
                   StaticView<Index, kBase, false>{offsets.data(), indices.data(), values.data()},
                   scale, result);
}

std::int64_t compute_max_row_length(const sparse::Matrix& matrix) {
  platform::ScratchVector<std::int64_t> lengths(matrix.get_row_count());
  sparse::for_each_entry(matrix, [&](std::int64_t row, std::int64_t /*column*/, double value) {
    lengths[row] += value != 0 ? 1 : 0;
  });
  return std::ranges::max(lengths);
}

void mirror_triangle(MatrixStatistics& result, ValueTotals& values, double scale) {
  result.lower = result.upper = result.lower.nonzero_count > 0 ? result.lower : result.upper;
  result.pairs = {.both_nonzero_count = result.lower.nonzero_count,
                  .equal_count = result.lower.nonzero_count};
  for (std::size_t row = 0; row < result.row_sums.size(); ++row) {
    result.column_sums[row] = result.row_sums[row] += result.column_sums[row];
  }
  const ValueTotals diagonal = accumulate_values(result.diagonal, scale);
  values.one_count = 2 * values.one_count - diagonal.one_count;
  values.positive_count = 2 * values.positive_count - diagonal.positive_count;
  values.scaled_square_sum = 2 * values.scaled_square_sum - diagonal.scaled_square_sum;
}

}  // namespace

double compute_unit_scale(double magnitude) {
  return magnitude == 0 ? 1 : std::ldexp(1.0, std::clamp(-std::ilogb(magnitude), -1022, 1022));
}

MatrixStatistics compute_matrix_statistics(const sparse::Matrix& matrix) {
  sparse::require_square(matrix);
  MatrixStatistics result{.row_count = matrix.get_row_count(),
                          .max_magnitude = matrix.get_max_magnitude()};
  const double scale = compute_unit_scale(matrix.get_max_magnitude());
  ValueTotals values = matrix.visit_view([&](const auto& lines) {
    return lines.base == 0 ? sweep_rows<0>(lines, matrix.has_stored_zeros(), scale, result)
                           : sweep_rows<1>(lines, matrix.has_stored_zeros(), scale, result);
  });
  subtract_diagonal(result);

  if (matrix.get_shape().storage == sparse::Storage::symmetric_triangle) {
    mirror_triangle(result, values, scale);
    result.max_row_length = compute_max_row_length(matrix);
  } else if (matrix.get_shape().layout == sparse::Layout::by_columns) {
    std::swap(result.lower, result.upper);
    std::swap(result.row_sums, result.column_sums);
    result.max_row_length = compute_max_row_length(matrix);
  }
  result.one_count = values.one_count;
  result.positive_count = values.positive_count;
  result.frobenius_norm = std::sqrt(values.scaled_square_sum) / scale;
  return result;
}

}  // namespace solver_advisor::features
