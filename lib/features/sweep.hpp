#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>

#include "base/simd.hpp"
#include "features/entry_totals.hpp"
#include "platform/scratch_vector.hpp"

// The two kernels of compute_matrix_statistics(), which treat a matrix's lines as rows. They share
// no data, so they can run concurrently. Each processes consecutive row ranges in ascending order.
namespace solver_advisor::features {

// The index base and the presence of stored zeros are template parameters, because run-time tests
// measurably slow the short inner loops.
template <class IndexType, std::int64_t kBase, bool kHasZeros>
struct StaticView {
  using Index = IndexType;
  static constexpr std::int64_t kIndexBase = kBase;
  static constexpr bool kHasStoredZeros = kHasZeros;

  [[nodiscard]] std::int64_t get_row_start(std::int64_t row) const { return offsets[row] - kBase; }
  [[nodiscard]] std::int64_t get_column(std::int64_t entry) const { return indices[entry] - kBase; }
  [[nodiscard]] std::int64_t count_nonzero(std::int64_t entry) const {
    return kHasZeros && values[entry] == 0 ? 0 : 1;
  }

  const Index* offsets;
  const Index* indices;
  const double* values;
};

struct LineTotals {
  std::int64_t nonzero_count = 0;
  // The sum of column - row over the nonzeros.
  std::int64_t signed_distance_sum = 0;
  std::int64_t lower_bandwidth = 0;
  std::int64_t upper_bandwidth = 0;
  std::int64_t max_row_length = 0;
};

// Raises `bandwidth` to the distance of the row's outermost nonzero, searching from `entry` in
// `direction` (1 or -1).
template <class View>
void update_bandwidth(std::int64_t& bandwidth, const View& view, std::int64_t row,
                      std::int64_t entry, std::int64_t direction) {
  for (; direction * (row - view.get_column(entry)) > bandwidth; entry += direction) {
    if (view.count_nonzero(entry) == 0) continue;
    bandwidth = direction * (row - view.get_column(entry));
    return;
  }
}

// Adds the rows [first_row, end_row) to `totals`, and their magnitudes to `row_sums` and
// `column_sums`. These sums include the diagonal.
template <class View>
[[gnu::flatten]] SOLVER_ADVISOR_VECTORISED LineTotals sum_lines(const View view,
                                                                std::int64_t first_row,
                                                                std::int64_t end_row,
                                                                LineTotals totals, double* row_sums,
                                                                std::span<double> column_sums) {
  std::int64_t column_index_sum = 0;
  const std::int64_t end_entry = view.get_row_start(end_row);
#pragma omp simd reduction(+ : column_index_sum)
  for (std::int64_t entry = view.get_row_start(first_row); entry < end_entry; ++entry)
    column_index_sum += view.count_nonzero(entry) != 0 ? view.get_column(entry) : 0;
  totals.signed_distance_sum += column_index_sum;
  for (std::int64_t row = first_row; row < end_row; ++row) {
    const std::int64_t start = view.get_row_start(row);
    const std::int64_t end = view.get_row_start(row + 1);
    double row_sum = 0;
    std::int64_t nonzero_count = end - start;
    const auto accumulate_entry = [&](std::int64_t entry) {
      const double magnitude = std::abs(view.values[entry]);
      nonzero_count -= 1 - view.count_nonzero(entry);
      column_sums[view.get_column(entry)] += magnitude;
      return magnitude;
    };
    // Adding the terms in pairs halves the dependency chain on `row_sum`.
    std::int64_t entry = start;
    for (; entry + 1 < end; entry += 2)
      row_sum += accumulate_entry(entry) + accumulate_entry(entry + 1);
    if (entry < end) row_sum += accumulate_entry(entry);
    row_sums[row] = row_sum;
    totals.nonzero_count += nonzero_count;
    totals.signed_distance_sum -= row * nonzero_count;
    totals.max_row_length = std::max(totals.max_row_length, nonzero_count);
    if (nonzero_count == 0) continue;
    update_bandwidth(totals.lower_bandwidth, view, row, start, 1);
    update_bandwidth(totals.upper_bandwidth, view, row, end - 1, -1);
  }
  return totals;
}

// Pairs each a_ij with a_ji. Rows are sorted and visited in order, so a_ji can only be the first
// entry of row j that no earlier row has consumed. One cursor per row therefore finds all pairs
// without a search or a transpose. The pairs are compared in vectorised batches.
template <class View>
class TransposeMatcher {
 public:
  PairTotals pairs;
  TriangleTotals upper;
  std::int64_t stored_diagonal_count = 0;
  std::int64_t nonzero_diagonal_count = 0;

  TransposeMatcher(View view, std::int64_t row_count)
      : view_(view), cursors_(view.offsets, view.offsets + row_count) {}

  [[gnu::flatten]] SOLVER_ADVISOR_VECTORISED void match_rows(std::int64_t first_row,
                                                             std::int64_t end_row,
                                                             double* diagonal) {
    const View view = view_;
    Index* const cursors = cursors_.data();
    std::int64_t queued_count = 0;
    std::int64_t distance_sum = 0;
    std::int64_t diagonal_count = 0;
    for (std::int64_t row = first_row; row < end_row; ++row) {
      const std::int64_t end = view.get_row_start(row + 1);
      std::int64_t entry = cursors[row] - View::kIndexBase;
      if (entry < end && view.get_column(entry) != row) [[unlikely]]
        entry = skip_entries_before(row, row);
      if (entry < end && view.get_column(entry) == row) [[likely]] {
        diagonal[row] = view.values[entry];
        ++diagonal_count;
        if (View::kHasStoredZeros) nonzero_diagonal_count -= 1 - view.count_nonzero(entry);
        ++entry;
      }
      do {
        const std::int64_t count = std::min(end - entry, kBatchSize);
        for (const std::int64_t batch_end = entry + count; entry < batch_end;
             ++entry, ++queued_count) {
          const std::int64_t column = view.get_column(entry);
          const std::int64_t cursor = cursors[column];
          distance_sum += view.count_nonzero(entry) * (column - row);
          values_[queued_count] = view.values[entry];
          if (cursor < view.offsets[column + 1] &&
              view.get_column(cursor - View::kIndexBase) == row) [[likely]] {
            cursors[column] = static_cast<Index>(cursor + 1);
            transposed_values_[queued_count] = view.values[cursor - View::kIndexBase];
          } else {
            transposed_values_[queued_count] = find_transposed_value(row, column);
          }
        }
        if (queued_count >= kBatchSize) [[unlikely]]
          compare_pairs(std::exchange(queued_count, 0));
      } while (entry < end);
    }
    compare_pairs(queued_count);
    upper.distance_sum += distance_sum;
    stored_diagonal_count += diagonal_count;
    nonzero_diagonal_count += diagonal_count;
  }

 private:
  using Index = typename View::Index;
  static constexpr std::int64_t kBatchSize = 256;

  // Returns the first entry of `line` whose column is at least `index`. The skipped entries have no
  // transposed entry.
  std::int64_t skip_entries_before(std::int64_t line, std::int64_t index) {
    std::int64_t entry = cursors_[line] - View::kIndexBase;
    for (; entry < view_.get_row_start(line + 1) && view_.get_column(entry) < index; ++entry)
      pairs.difference_sum += std::abs(view_.values[entry]);
    return entry;
  }

  double find_transposed_value(std::int64_t row, std::int64_t column) {
    const std::int64_t entry = skip_entries_before(column, row);
    const bool is_found = entry < view_.get_row_start(column + 1) && view_.get_column(entry) == row;
    cursors_[column] = static_cast<Index>(entry + View::kIndexBase + (is_found ? 1 : 0));
    return is_found ? view_.values[entry] : 0;
  }

  void compare_pairs(std::int64_t pair_count) {
    std::int64_t nonzero_count = 0;
    std::int64_t both_nonzero_count = 0;
    std::int64_t equal_count = 0;
    std::int64_t opposite_count = 0;
    double difference_sum = 0;
#pragma omp simd reduction(+ : nonzero_count, both_nonzero_count, equal_count, opposite_count, \
                               difference_sum)
    for (std::int64_t pair = 0; pair < pair_count; ++pair) {
      const double value = values_[pair];
      const double transposed_value = transposed_values_[pair];
      const auto is_nonzero = static_cast<std::int64_t>(!View::kHasStoredZeros || value != 0);
      nonzero_count += is_nonzero;
      both_nonzero_count += is_nonzero & static_cast<std::int64_t>(transposed_value != 0);
      equal_count += is_nonzero & static_cast<std::int64_t>(transposed_value == value);
      opposite_count += is_nonzero & static_cast<std::int64_t>(transposed_value == -value);
      difference_sum += std::abs(value - transposed_value);
    }
    upper.nonzero_count += nonzero_count;
    pairs.both_nonzero_count += both_nonzero_count;
    pairs.equal_count += equal_count;
    pairs.opposite_count += opposite_count;
    pairs.difference_sum += difference_sum;
  }

  View view_;
  platform::ScratchVector<Index> cursors_;
  std::array<double, 2 * kBatchSize> values_{};
  std::array<double, 2 * kBatchSize> transposed_values_{};
};

}  // namespace solver_advisor::features
