#include "spmv/sample.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <utility>

#include "base/error.hpp"
#include "sparse/validation.hpp"

namespace solver_advisor::spmv {
namespace {

using sparse::CompressedView;

std::vector<std::int64_t> select_first_steps(std::int64_t step_count) {
  const std::int64_t block_count = (step_count + kStepsPerBlock - 1) / kStepsPerBlock;
  std::vector<std::int64_t> first_steps(std::min<std::int64_t>(block_count, kSampledBlockCount));
  const auto stratum_count = std::ssize(first_steps);
  for (std::int64_t stratum = 0; stratum < stratum_count; ++stratum) {
    const std::int64_t begin = stratum * block_count / stratum_count;
    const std::int64_t end = (stratum + 1) * block_count / stratum_count;
    // A quasi-random offset within each stratum avoids aliasing with the period of a grid.
    const double relative_offset =
        std::fmod(static_cast<double>(stratum * (stratum + 1)) * std::numbers::phi + 0.5, 1);
    first_steps[stratum] =
        (begin + static_cast<std::int64_t>(relative_offset * static_cast<double>(end - begin))) *
        kStepsPerBlock;
  }
  return first_steps;
}

double estimate_inodes_per_row(const std::vector<Block>& blocks) {
  double weighted_sum = 0;
  double weight_sum = 0;
  for (const Block& block : blocks) {
    // If the window starts inside an inode, that inode is not counted.
    int inode_size = 0;
    int inode_count = 0;
    for (int index = block.compared_begin; index < block.compared_end; ++index) {
      const bool is_inode_start = !block.equals_previous_row[index] || inode_size == kMaxInodeSize;
      inode_count += static_cast<int>(is_inode_start);
      inode_size = is_inode_start ? 1 : inode_size + 1;
    }
    const double weight = block.row_end_count + 0.01;
    weighted_sum += weight * inode_count / (block.compared_end - block.compared_begin);
    weight_sum += weight;
  }
  return weighted_sum / weight_sum;
}

template <class Index>
class Sampler {
 public:
  Sampler(const CompressedView<Index>& rows, std::int64_t column_count)
      : rows_(rows), column_count_(column_count) {}

  [[nodiscard]] Sample build_sample() const {
    if (rows_.offsets.front() != rows_.base ||
        get_offset(rows_.get_line_count()) != get_entry_count())
      throw_invalid_matrix();
    const std::int64_t step_count = get_entry_count() + rows_.get_line_count();
    const std::vector<std::int64_t> first_steps = select_first_steps(step_count);
    const std::vector<std::int64_t> rows = find_rows(first_steps);
    for (std::size_t index = 0; index < first_steps.size(); ++index)
      prefetch_block(rows[index], first_steps[index] - rows[index]);

    Sample sample{rows_.get_line_count(), column_count_, get_entry_count(),
                  std::vector<Block>(first_steps.size())};
    for (std::size_t index = 0; index < first_steps.size(); ++index) {
      Block& block = sample.blocks[index];
      block.step_count =
          static_cast<int>(std::min<std::int64_t>(kStepsPerBlock, step_count - first_steps[index]));
      block.first_row = rows[index];
      const std::int64_t entry = first_steps[index] - block.first_row;
      block.skipped_entry_count = entry - get_offset(block.first_row);
      copy_lengths(block, first_steps[index]);
      compare_rows(block);
      copy_columns(block, entry);
    }
    sample.inodes_per_row = estimate_inodes_per_row(sample.blocks);
    sample.uses_inodes = sample.inodes_per_row <= 0.8;
    sample.loops = sample_loops(rows, sample.uses_inodes);
    return sample;
  }

 private:
  [[nodiscard]] std::int64_t get_entry_count() const { return std::ssize(rows_.indices); }

  // Runs the full validation, which throws with a description of the first invalid element.
  [[noreturn]] void throw_invalid_matrix() const {
    static_cast<void>(sparse::validate_arrays({rows_.get_line_count(), column_count_}, rows_));
    base::throw_error(
        base::ErrorCode::invalid_matrix,
        "a row has at least 2^31 entries, or the CSR arrays were modified during the call.");
  }

  [[nodiscard]] std::int64_t get_offset(std::int64_t row) const {
    const std::int64_t value = rows_.offsets[row];
    if (value < rows_.base || value - rows_.base > get_entry_count()) throw_invalid_matrix();
    return value - rows_.base;
  }

  // The binary searches are interleaved, so that their cache misses overlap.
  [[nodiscard]] std::vector<std::int64_t> find_rows(
      const std::vector<std::int64_t>& step_indices) const {
    std::vector<std::int64_t> rows(step_indices.size());
    for (std::int64_t range_size = rows_.get_line_count(); range_size > 1;
         range_size -= range_size / 2) {
      for (std::size_t index = 0; index < step_indices.size(); ++index) {
        const std::int64_t middle = rows[index] + range_size / 2;
        rows[index] +=
            static_cast<std::int64_t>(get_offset(middle) + middle <= step_indices[index]) *
            (range_size / 2);
      }
    }
    return rows;
  }

  [[nodiscard]] std::vector<Loop> sample_loops(const std::vector<std::int64_t>& block_rows,
                                               bool uses_inodes) const {
    constexpr std::int64_t kRangeCount = 4;
    constexpr std::int64_t kRowsPerRange = 1024;
    const std::int64_t row_count = std::min(rows_.get_line_count(), kRangeCount * kRowsPerRange);
    std::vector<Loop> loops;
    loops.reserve(row_count);
    std::int64_t row = 0;
    for (std::int64_t sampled_row_count = 0; sampled_row_count < row_count;
         sampled_row_count += kRowsPerRange, row += kRowsPerRange) {
      const std::int64_t centre = block_rows[(2 * (sampled_row_count / kRowsPerRange) + 1) *
                                             std::ssize(block_rows) / (2 * kRangeCount)];
      row = std::clamp(centre - kRowsPerRange / 2, row,
                       rows_.get_line_count() - (row_count - sampled_row_count));
      add_loops(row, row + std::min(kRowsPerRange, row_count - sampled_row_count), uses_inodes,
                loops);
    }
    return loops;
  }

  // Rows are compared only by their length and last column index.
  void add_loops(std::int64_t first, std::int64_t last, bool uses_inodes,
                 std::vector<Loop>& loops) const {
    constexpr std::int64_t kPrefetchDistance = 24;
    std::int64_t begin = get_offset(first);
    std::int64_t last_column = 0;
    for (std::int64_t row = first; row < last; ++row) {
      const std::int64_t end = get_offset(row + 1);
      const auto length = static_cast<std::uint32_t>(end - std::exchange(begin, end));
      if (uses_inodes) {
        __builtin_prefetch(
            rows_.indices.data() +
            std::max<std::int64_t>(get_offset(std::min(row + kPrefetchDistance, last)) - 1, 0));
        const std::int64_t column = end > 0 ? rows_.indices[end - 1] : 0;
        if (std::exchange(last_column, column) == column && row > first &&
            loops.back().length == length && loops.back().row_count < kMaxInodeSize) {
          ++loops.back().row_count;
          continue;
        }
      }
      loops.push_back({length, 1});
    }
  }

  void prefetch_block(std::int64_t row, std::int64_t entry) const {
    const auto prefetch_range = [](std::span<const Index> elements, std::int64_t begin,
                                   std::int64_t end) {
      constexpr std::int64_t kIndicesPerCacheLine = 64 / sizeof(Index);
      for (begin = std::max<std::int64_t>(begin, 0);
           begin < std::min<std::int64_t>(end, std::ssize(elements));
           begin += kIndicesPerCacheLine) {
        __builtin_prefetch(&elements[begin], 0, 2);
      }
    };
    prefetch_range(rows_.offsets, row - Block::kMaxPrecedingRows, row + Block::kMinFollowingRows);
    prefetch_range(rows_.indices, entry - Block::kMaxPrecedingEntries, entry + kStepsPerBlock);
  }

  void copy_lengths(Block& block, std::int64_t first_step) const {
    block.preceding_row_count =
        static_cast<int>(std::min<std::int64_t>(Block::kMaxPrecedingRows, block.first_row));
    std::int64_t row = block.first_row - block.preceding_row_count;
    std::int64_t begin = get_offset(row);
    const auto get_required_row_count = [&] {
      return std::max(Block::kMinFollowingRows, block.row_end_count + 6);
    };
    for (; row < rows_.get_line_count() && row - block.first_row < get_required_row_count();
         ++row) {
      const std::int64_t end = get_offset(row + 1);
      if (end < begin || end - begin > std::numeric_limits<std::int32_t>::max())
        throw_invalid_matrix();
      block.row_lengths[block.row_count++] = static_cast<std::int32_t>(end - begin);
      block.row_end_count +=
          static_cast<int>(row >= block.first_row && end + row < first_step + block.step_count);
      begin = end;
    }
  }

  // Rows are compared by their length and three column indices. Fewer long rows are compared,
  // because each costs a cache miss.
  void compare_rows(Block& block) const {
    constexpr int kComparedEntryCount = 512;
    const int margin_row_count =
        std::max(7, kComparedEntryCount * (block.row_end_count + 1) / kStepsPerBlock / 2);
    block.compared_begin = std::max(0, block.preceding_row_count - margin_row_count);
    block.compared_end = std::min(
        block.row_count, block.preceding_row_count + block.row_end_count + margin_row_count);
    std::int64_t begin =
        get_offset(block.first_row - block.preceding_row_count + block.compared_begin);
    for (int index = block.compared_begin; index < block.compared_end; ++index) {
      const std::int64_t length = block.row_lengths[index];
      const auto matches_previous_row = [&](std::int64_t entry) {
        return rows_.indices[begin + entry] == rows_.indices[begin + entry - length];
      };
      block.equals_previous_row[index] =
          index > 0 && length == block.row_lengths[index - 1] &&
          (length == 0 || (matches_previous_row(0) && matches_previous_row(length - 1) &&
                           matches_previous_row(length / 2)));
      begin += length;
    }
  }

  void copy_columns(Block& block, std::int64_t entry) const {
    const std::int64_t end = entry + block.step_count - block.row_end_count;
    if (block.skipped_entry_count < 0 ||
        block.skipped_entry_count > block.row_lengths[block.preceding_row_count] ||
        end > get_entry_count())
      throw_invalid_matrix();
    block.preceding_entry_count =
        static_cast<int>(std::min<std::int64_t>(Block::kMaxPrecedingEntries, entry));
    const std::int64_t first = entry - block.preceding_entry_count;
    bool is_out_of_range = false;
    for (std::int64_t index = 0; index < end - first; ++index) {
      // Unsigned arithmetic checks both bounds in one comparison, and cannot overflow.
      const std::uint64_t column =
          static_cast<std::uint64_t>(rows_.indices[first + index]) - rows_.base;
      is_out_of_range |= column >= static_cast<std::uint64_t>(column_count_);
      block.columns[index] = static_cast<std::int64_t>(column);
    }
    if (is_out_of_range) throw_invalid_matrix();
  }

  CompressedView<Index> rows_;
  std::int64_t column_count_;
};

}  // namespace

template <class Index>
Sample sample_matrix(const CompressedView<Index>& rows, std::int64_t column_count) {
  return Sampler<Index>(rows, column_count).build_sample();
}

template Sample sample_matrix(const CompressedView<std::int32_t>&, std::int64_t);
template Sample sample_matrix(const CompressedView<std::int64_t>&, std::int64_t);

Sample sample_matrix(const sparse::Matrix& matrix) {
  const sparse::Shape& shape = matrix.get_shape();
  if (shape.layout != sparse::Layout::by_rows || shape.storage != sparse::Storage::full) {
    return sample_matrix(
        sparse::copy_full_rows<std::int64_t>(matrix, /*with_values=*/false).get_view(),
        shape.column_count);
  }
  return matrix.visit_view(
      [&](const auto& rows) { return sample_matrix(rows, shape.column_count); });
}

}  // namespace solver_advisor::spmv
