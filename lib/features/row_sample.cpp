#include "features/row_sample.hpp"

#include <algorithm>

#include "base/random.hpp"

namespace solver_advisor::features {
namespace {

constexpr std::int64_t kMaxRowCount = 192;

// Stratified sampling: draws one row from each stratum of equal length, so that the sample does not
// alias with a grid dimension or a block size.
std::vector<std::int64_t> choose_rows(std::int64_t row_count) {
  const std::int64_t stratum_length = (row_count + kMaxRowCount - 1) / kMaxRowCount;
  base::Random random(1);
  std::vector<std::int64_t> row_indices;
  for (std::int64_t start = 0; start < row_count; start += stratum_length) {
    const auto length = static_cast<double>(std::min(stratum_length, row_count - start));
    row_indices.push_back(start + static_cast<std::int64_t>(random.draw_uniform() * length));
  }
  return row_indices;
}

// Resizes the arrays to match the offsets, and returns a function that writes the next entry.
auto make_entry_writer(RowSample& sample) {
  sample.rows.indices.resize(sample.rows.offsets.back());
  sample.rows.values.resize(sample.rows.offsets.back());
  sample.diagonals.resize(sample.rows.offsets.back());
  return [columns = sample.rows.indices.data(), values = sample.rows.values.data(),
          diagonals = sample.diagonals.data()](std::int64_t column, double value,
                                               double diagonal) mutable {
    *columns++ = column;
    *values++ = value;
    *diagonals++ = diagonal;
  };
}

template <class Index>
void copy_rows(const sparse::CompressedView<Index>& lines, const MatrixStatistics& statistics,
               RowSample& sample) {
  const auto get_off_diagonal_range = [&](std::int64_t row) {
    return statistics.off_diagonal_block.offsets.empty()
               ? std::pair<std::int64_t, std::int64_t>()
               : std::pair(statistics.off_diagonal_block.begin(row),
                           statistics.off_diagonal_block.end(row));
  };
  for (const std::int64_t global_row : sample.row_indices) {
    const std::int64_t row = global_row - statistics.first_row;
    const auto [off_diagonal_entry, off_diagonal_end] = get_off_diagonal_range(row);
    sample.rows.offsets.push_back(sample.rows.offsets.back() + lines.end(row) - lines.begin(row) +
                                  off_diagonal_end - off_diagonal_entry);
  }
  auto write_entry = make_entry_writer(sample);
  for (const std::int64_t global_row : sample.row_indices) {
    const std::int64_t row = global_row - statistics.first_row;
    auto [off_diagonal_entry, off_diagonal_end] = get_off_diagonal_range(row);
    for (; off_diagonal_entry < off_diagonal_end &&
           statistics.off_diagonal_block.get_index(off_diagonal_entry) < statistics.first_row;
         ++off_diagonal_entry)
      write_entry(statistics.off_diagonal_block.get_index(off_diagonal_entry),
                  statistics.off_diagonal_block.values[off_diagonal_entry],
                  statistics.ghost_diagonals[off_diagonal_entry]);
    for (std::int64_t entry = lines.begin(row), end = lines.end(row); entry < end; ++entry)
      write_entry(statistics.first_row + lines.get_index(entry), lines.values[entry],
                  statistics.diagonal[lines.get_index(entry)]);
    for (; off_diagonal_entry < off_diagonal_end; ++off_diagonal_entry)
      write_entry(statistics.off_diagonal_block.get_index(off_diagonal_entry),
                  statistics.off_diagonal_block.values[off_diagonal_entry],
                  statistics.ghost_diagonals[off_diagonal_entry]);
  }
}

// In CSC or triangular storage the entries of a row are scattered, so this visits all entries.
void gather_rows(const sparse::Matrix& matrix, const MatrixStatistics& statistics,
                 RowSample& sample) {
  static_assert(kMaxRowCount < 256);
  // Holds each row's index in the sample plus 1, or 0 if the row is not sampled.
  std::vector<std::uint8_t> slots(matrix.get_row_count());
  for (std::size_t index = 0; index < sample.row_indices.size(); ++index) {
    slots[sample.row_indices[index]] = static_cast<std::uint8_t>(index + 1);
  }
  std::vector<std::vector<std::pair<std::int64_t, double>>> sampled_rows(sample.row_indices.size());
  sparse::for_each_entry(matrix, [&](std::int64_t row, std::int64_t column, double value) {
    if (slots[row] != 0) sampled_rows[slots[row] - 1].emplace_back(column, value);
  });
  for (const auto& row : sampled_rows)
    sample.rows.offsets.push_back(sample.rows.offsets.back() + std::ssize(row));
  auto write_entry = make_entry_writer(sample);
  for (const auto& row : sampled_rows) {
    for (const auto& [column, value] : row) write_entry(column, value, statistics.diagonal[column]);
  }
}

}  // namespace

RowSample sample_rows(const sparse::Matrix& matrix, const MatrixStatistics& statistics) {
  RowSample sample{.row_indices = choose_rows(statistics.row_count), .rows = {.offsets = {0}}};
  std::erase_if(sample.row_indices, [&](std::int64_t row) {
    return row < statistics.first_row || row >= statistics.first_row + matrix.get_row_count();
  });
  if (matrix.get_shape().layout == sparse::Layout::by_rows &&
      matrix.get_shape().storage == sparse::Storage::full) {
    matrix.visit_view([&](const auto& lines) { copy_rows(lines, statistics, sample); });
  } else {
    gather_rows(matrix, statistics, sample);
  }
  return sample;
}

}  // namespace solver_advisor::features
