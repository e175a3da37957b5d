#include "spmv/row_loops.hpp"

#include <algorithm>

#include "base/simd.hpp"

namespace solver_advisor::spmv {
namespace {

void group_into_inodes(const Block& block, RowLoopStatistics& statistics) {
  for (int first_row = block.compared_begin; first_row < block.compared_end;) {
    int inode_size = 1;
    while (inode_size < kMaxInodeSize && first_row + inode_size < block.compared_end &&
           block.equals_previous_row[first_row + inode_size])
      ++inode_size;
    for (int member = 0; member < inode_size; ++member) {
      statistics.inode_sizes[first_row + member] = inode_size;
      statistics.is_inode_start[first_row + member] = member == 0;
    }
    first_row += inode_size;
  }
}

// The signature of a loop encodes its row length and inode size.
struct LoopSequence {
  std::array<std::uint32_t, Block::kMaxRows> signatures;
  std::array<int, Block::kMaxRows> row_indices;
  int count = 0;
  int row_count = 0;
};

LoopSequence list_loops(const Block& block, const RowLoopStatistics& statistics, bool uses_inodes) {
  const int begin = uses_inodes ? block.compared_begin : 0;
  const int end = uses_inodes ? block.compared_end : block.row_count;
  LoopSequence loops;
  loops.row_count = end - begin;
  for (int index = begin; index < end; ++index) {
    loops.signatures[loops.count] = 8U * block.row_lengths[index] + statistics.inode_sizes[index];
    loops.row_indices[loops.count] = index;
    loops.count += static_cast<int>(statistics.is_inode_start[index]);
  }
  // The first and last inodes may be truncated by the window.
  if (uses_inodes && loops.count > 2) {
    loops.signatures[0] = loops.signatures[1];
    loops.signatures[loops.count - 1] = loops.signatures[loops.count - 2];
  }
  return loops;
}

SOLVER_ADVISOR_VECTORISED void compute_loop_miss_rates(const LoopSequence& loops,
                                                       RowLoopStatistics& statistics) {
  int change_count = 0;
  for (int loop = 1; loop < loops.count; ++loop)
    change_count += static_cast<int>(loops.signatures[loop] != loops.signatures[loop - 1]);
  statistics.last_value_miss_rate =
      static_cast<float>(change_count) / static_cast<float>(loops.row_count);
  int max_frequency = 0;
  for (int candidate = 0; candidate < loops.count && 2 * max_frequency < loops.count;
       candidate += 7) {
    int frequency = 0;
    for (int loop = 0; loop < loops.count; ++loop)
      frequency += static_cast<int>(loops.signatures[loop] == loops.signatures[candidate]);
    max_frequency = std::max(max_frequency, frequency);
  }
  statistics.majority_miss_rate =
      static_cast<float>(loops.count - max_frequency) / static_cast<float>(loops.row_count);
}

// Simulates a history-based branch predictor, whose state persists across blocks.
class HistoryPredictor {
 public:
  void simulate_loops(const LoopSequence& loops, RowLoopStatistics& statistics) {
    statistics.is_branch_miss.fill(false);
    int miss_count = 0;
    for (int loop = 3; loop < loops.count; ++loop) {
      const std::uint32_t* const signature = &loops.signatures[loop];
      const std::uint32_t context =
          signature[-1] * 0x9e3779b1U + signature[-2] * 0x85ebca77U + signature[-3] * 0xc2b2ae3dU;
      TableEntry& entry = table_[context >> 21U];
      const bool is_miss = (entry.signature == 0 ? signature[-1] : entry.signature) != *signature;
      // An entry is replaced only after two consecutive misses (hysteresis).
      entry = {is_miss && entry.was_correct ? entry.signature : *signature, !is_miss};
      statistics.is_branch_miss[loops.row_indices[loop]] = is_miss;
      miss_count += static_cast<int>(is_miss);
    }
    statistics.history_miss_rate =
        static_cast<float>(miss_count * loops.count) /
        static_cast<float>(loops.row_count * std::max(1, loops.count - 3));
  }

 private:
  struct TableEntry {
    std::uint32_t signature;
    bool was_correct;
  };
  std::array<TableEntry, 2048> table_{};
};

}  // namespace

std::vector<RowLoopStatistics> compute_row_loop_statistics(const Sample& sample) {
  std::vector<RowLoopStatistics> block_statistics(sample.blocks.size());
  HistoryPredictor predictor;
  for (std::size_t index = 0; index < sample.blocks.size(); ++index) {
    RowLoopStatistics& statistics = block_statistics[index];
    statistics.inode_sizes.fill(1);
    statistics.is_inode_start.fill(true);
    if (sample.uses_inodes) group_into_inodes(sample.blocks[index], statistics);
    const LoopSequence loops = list_loops(sample.blocks[index], statistics, sample.uses_inodes);
    compute_loop_miss_rates(loops, statistics);
    predictor.simulate_loops(loops, statistics);
  }
  return block_statistics;
}

}  // namespace solver_advisor::spmv
