#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "spmv/sample.hpp"

namespace solver_advisor::spmv {

// Describes the loops that PETSc executes for the rows in a block's window, and their
// predictability.
struct RowLoopStatistics {
  // The arrays are indexed like Block::row_lengths. Without inodes, every row starts an inode of
  // size 1.
  std::array<std::uint8_t, Block::kMaxRows> inode_sizes;
  std::array<bool, Block::kMaxRows> is_inode_start;
  std::array<bool, Block::kMaxRows> is_branch_miss;

  // These are the fractions of rows that start a loop which differs from, respectively: the
  // previous loop, the most frequent loop, and the loop that last followed the same three loops.
  float last_value_miss_rate = 0;
  float majority_miss_rate = 0;
  float history_miss_rate = 0;
};

// Returns one element per block of `sample`.
[[nodiscard]] std::vector<RowLoopStatistics> compute_row_loop_statistics(const Sample& sample);

}  // namespace solver_advisor::spmv
