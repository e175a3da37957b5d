// Adds the contributions of the off-diagonal blocks to MatrixStatistics.

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "features/matrix_statistics.hpp"

namespace solver_advisor::features {
namespace {

using sparse::DistributedPart;
using Counts = std::vector<std::int64_t>;

// An entry is sent to the owner of its column as three doubles: column, row and value.
constexpr std::int64_t kValuesPerEntry = 3;

Counts to_value_counts(Counts counts) {
  for (std::int64_t& count : counts) count *= kValuesPerEntry;
  return counts;
}

struct PackedEntries {
  Counts counts;
  std::vector<double> buffer;
  // Holds the index in `buffer`, in entries, of each entry of the off-diagonal block.
  std::vector<std::int64_t> slots;
};

PackedEntries pack_off_diagonal_entries(const DistributedPart& part) {
  const sparse::CompressedView<std::int64_t> off_diagonal_block =
      part.off_diagonal_block.get_view();
  PackedEntries packed{Counts(part.communicator.get_rank_count()),
                       std::vector<double>(kValuesPerEntry * off_diagonal_block.indices.size())};
  for (const std::int64_t column : off_diagonal_block.indices)
    ++packed.counts[part.find_owner_rank(column)];
  Counts next_slots(packed.counts.size());
  std::exclusive_scan(packed.counts.begin(), packed.counts.end(), next_slots.begin(),
                      std::int64_t{0});
  packed.slots.reserve(off_diagonal_block.indices.size());
  for (std::int64_t row = 0; row < off_diagonal_block.get_line_count(); ++row) {
    for (std::int64_t entry = off_diagonal_block.begin(row); entry < off_diagonal_block.end(row);
         ++entry) {
      const std::int64_t slot = packed.slots.emplace_back(
          next_slots[part.find_owner_rank(off_diagonal_block.get_index(entry))]++);
      packed.buffer[kValuesPerEntry * slot] =
          static_cast<double>(off_diagonal_block.get_index(entry));
      packed.buffer[kValuesPerEntry * slot + 1] = static_cast<double>(part.get_first_row() + row);
      packed.buffer[kValuesPerEntry * slot + 2] = off_diagonal_block.values[entry];
    }
  }
  return packed;
}

// Converts the received entries to CSC storage. They arrive in ascending row order, so the columns
// are sorted.
sparse::CompressedStorage<std::int64_t> unpack_columns(const std::vector<double>& buffer,
                                                       std::int64_t first_row,
                                                       std::int64_t column_count) {
  const std::size_t entry_count = buffer.size() / kValuesPerEntry;
  sparse::CompressedStorage<std::int64_t> columns{Counts(column_count + 2), Counts(entry_count),
                                                  std::vector<double>(entry_count)};
  const auto get_local_column = [&](std::size_t entry) {
    return static_cast<std::int64_t>(buffer[kValuesPerEntry * entry]) - first_row;
  };
  for (std::size_t entry = 0; entry < entry_count; ++entry)
    ++columns.offsets[get_local_column(entry) + 2];
  std::partial_sum(columns.offsets.begin(), columns.offsets.end(), columns.offsets.begin());
  for (std::size_t entry = 0; entry < entry_count; ++entry) {
    const std::int64_t slot = columns.offsets[get_local_column(entry) + 1]++;
    columns.indices[slot] = static_cast<std::int64_t>(buffer[kValuesPerEntry * entry + 1]);
    columns.values[slot] = buffer[kValuesPerEntry * entry + 2];
  }
  columns.offsets.pop_back();
  return columns;
}

// Each pair is counted by the rank that has the row of its lower entry.
void add_pairs(const sparse::CompressedView<std::int64_t>& rows,
               const sparse::CompressedView<std::int64_t>& columns, std::int64_t line,
               std::int64_t first_row, PairTotals& pairs) {
  std::int64_t row_entry = rows.begin(line);
  std::int64_t column_entry = columns.begin(line);
  for (;;) {
    const std::int64_t row_entry_index =
        row_entry < rows.end(line) ? rows.get_index(row_entry) : first_row;
    const std::int64_t column_entry_index =
        column_entry < columns.end(line) ? columns.get_index(column_entry) : first_row;
    const std::int64_t index = std::min(row_entry_index, column_entry_index);
    if (index >= first_row) return;
    const double value = row_entry_index == index ? rows.values[row_entry++] : 0;
    const double transposed_value =
        column_entry_index == index ? columns.values[column_entry++] : 0;
    pairs.difference_sum += std::abs(value - transposed_value);
    if (value == 0 || transposed_value == 0) continue;
    pairs.both_nonzero_count += 1;
    pairs.equal_count += static_cast<std::int64_t>(value == transposed_value);
    pairs.opposite_count += static_cast<std::int64_t>(value == -transposed_value);
  }
}

// Adds the magnitudes of `line` to `sum`. Adding and then subtracting `diagonal` reproduces the
// rounding of the single-rank sums.
void add_magnitudes(const sparse::CompressedView<std::int64_t>& lines, std::int64_t line,
                    double diagonal, double& sum) {
  sum += std::abs(diagonal);
  for (std::int64_t entry = lines.begin(line); entry < lines.end(line); ++entry)
    sum += std::abs(lines.values[entry]);
  sum -= std::abs(diagonal);
}

void add_off_diagonal_row(const sparse::Matrix& diagonal_block, const DistributedPart& part,
                          std::int64_t row, MatrixStatistics& statistics) {
  const sparse::CompressedView<std::int64_t> off_diagonal_block =
      part.off_diagonal_block.get_view();
  std::int64_t length = diagonal_block.visit_view([&](const auto& lines) {
    return std::ranges::count_if(
        lines.values.subspan(lines.begin(row), lines.end(row) - lines.begin(row)),
        [](double value) { return value != 0; });
  });
  for (std::int64_t entry = off_diagonal_block.begin(row); entry < off_diagonal_block.end(row);
       ++entry) {
    const double value = off_diagonal_block.values[entry];
    if (value == 0) continue;
    const std::int64_t distance = off_diagonal_block.get_index(entry) - part.get_first_row() - row;
    TriangleTotals& triangle = distance < 0 ? statistics.lower : statistics.upper;
    triangle.nonzero_count += 1;
    triangle.bandwidth = std::max(triangle.bandwidth, std::abs(distance));
    triangle.distance_sum += std::abs(distance);
    statistics.one_count += static_cast<std::int64_t>(value == 1);
    statistics.positive_count += static_cast<std::int64_t>(value > 0);
    length += 1;
  }
  statistics.max_row_length = std::max(statistics.max_row_length, length);
  add_magnitudes(off_diagonal_block, row, statistics.diagonal[row], statistics.row_sums[row]);
}

void add_off_diagonal_blocks(const sparse::Matrix& diagonal_block, const DistributedPart& part,
                             const std::vector<double>& received, MatrixStatistics& statistics) {
  const sparse::CompressedStorage<std::int64_t> received_columns =
      unpack_columns(received, part.get_first_row(), diagonal_block.get_row_count());
  const sparse::CompressedView<std::int64_t> rows = part.off_diagonal_block.get_view();
  const sparse::CompressedView<std::int64_t> columns = received_columns.get_view();
  for (std::int64_t line = 0; line < diagonal_block.get_row_count(); ++line) {
    const bool has_row_entries = rows.begin(line) < rows.end(line);
    const bool has_column_entries = columns.begin(line) < columns.end(line);
    if (has_row_entries) add_off_diagonal_row(diagonal_block, part, line, statistics);
    if (has_column_entries)
      add_magnitudes(columns, line, statistics.diagonal[line], statistics.column_sums[line]);
    if (has_row_entries || has_column_entries)
      add_pairs(rows, columns, line, part.get_first_row(), statistics.pairs);
  }
}

void reduce_totals(const DistributedPart& part, MatrixStatistics& statistics) {
  const double scale = compute_unit_scale(part.max_magnitude);
  double square_sum = std::pow(statistics.frobenius_norm * scale, 2);
  for (const double value : part.off_diagonal_block.values)
    square_sum += (value * scale) * (value * scale);
  part.communicator.all_reduce_sum_scalars(
      statistics.lower.nonzero_count, statistics.lower.distance_sum, statistics.upper.nonzero_count,
      statistics.upper.distance_sum, statistics.pairs.both_nonzero_count,
      statistics.pairs.equal_count, statistics.pairs.opposite_count,
      statistics.pairs.difference_sum, statistics.stored_diagonal_count, statistics.one_count,
      statistics.positive_count, square_sum);
  part.communicator.all_reduce_max_scalars(statistics.lower.bandwidth, statistics.upper.bandwidth,
                                           statistics.max_row_length);
  statistics.frobenius_norm = std::sqrt(square_sum) / scale;
}

}  // namespace

MatrixStatistics compute_matrix_statistics(const sparse::Matrix& diagonal_block,
                                           const DistributedPart& part) {
  const base::Communicator& communicator = part.communicator;
  MatrixStatistics result;
  PackedEntries packed;
  communicator.run_and_propagate_error([&] {
    result = compute_matrix_statistics(diagonal_block);
    packed = pack_off_diagonal_entries(part);
    result.ghost_diagonals.resize(packed.slots.size());
  });
  const Counts receive_counts = communicator.exchange_counts(packed.counts);
  std::vector<double> received;
  std::vector<double> requested_diagonals;
  communicator.run_and_propagate_error([&] {
    requested_diagonals.resize(
        std::ranges::fold_left(receive_counts, std::int64_t{0}, std::plus()));
    received.resize(kValuesPerEntry * requested_diagonals.size());
  });
  communicator.exchange_values(packed.buffer, to_value_counts(packed.counts), received,
                               to_value_counts(receive_counts));
  for (std::size_t entry = 0; entry < requested_diagonals.size(); ++entry)
    requested_diagonals[entry] =
        result.diagonal[static_cast<std::int64_t>(received[kValuesPerEntry * entry]) -
                        part.get_first_row()];
  communicator.exchange_values(requested_diagonals, receive_counts, packed.buffer, packed.counts);
  std::ranges::transform(packed.slots, result.ghost_diagonals.begin(),
                         [&](std::int64_t slot) { return packed.buffer[slot]; });
  communicator.run_and_propagate_error(
      [&] { add_off_diagonal_blocks(diagonal_block, part, received, result); });
  reduce_totals(part, result);
  result.communicator = communicator;
  result.first_row = part.get_first_row();
  result.row_count = part.row_starts.back();
  result.max_magnitude = part.max_magnitude;
  result.off_diagonal_block = part.off_diagonal_block.get_view();
  return result;
}

}  // namespace solver_advisor::features
