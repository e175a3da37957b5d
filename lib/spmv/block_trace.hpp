#pragma once

#include <array>
#include <bit>
#include <span>
#include <vector>

#include "platform/machine.hpp"
#include "spmv/row_loops.hpp"

// Simulates the memory accesses of an SpMV in each sampled block.
namespace solver_advisor::spmv {

inline constexpr int kChannelCount = 8;

// Returns a piecewise linear approximation that is exact at powers of two. It costs one conversion.
[[nodiscard]] inline float approximate_log2(float value) {
  return static_cast<float>(std::bit_cast<std::int32_t>(value)) * 0x1p-23F - 127;
}

inline constexpr std::size_t kReuseDistanceBinCount = 34;

// Accumulates counts over the steps of one block.
struct BlockStatistics {
  float entry_count = 0;
  // The count is fractional, because a block may cover only a part of a long row.
  float row_count = 0;
  float loop_count = 0;
  float log_length_sum = 0;
  std::array<float, kMaxInodeSize> entries_by_inode_size{};
  // Counts the entries in inodes whose rows are so long that interleaved reads defeat the
  // prefetcher.
  float wide_inode_entry_count = 0;
  // Loops of odd length have a remainder, because PETSc unrolls the inode loop by two.
  float odd_loop_count = 0;
  float sequential_count = 0;
  float scattered_count = 0;
  float shared_line_count = 0;
  float new_page_count = 0;
  // Counts the scattered accesses to unshared lines by the rounded log2 of their reuse distance.
  std::array<float, kReuseDistanceBinCount> reuse_distance_histogram{};
  // These count the accesses whose reuse distance exceeds the L2 cache: scattered accesses to a new
  // page, and sequential accesses.
  float page_miss_count = 0;
  float far_sequential_count = 0;
  // Counts the pages of x that the block and its preceding entries access. Each page is a separate
  // prefetch stream.
  float page_count = 0;
};

// Writes kChannelCount values per step of each block to `sequences`, and pads it with zeros.
[[nodiscard]] std::vector<BlockStatistics> trace_blocks(
    const Sample& sample, const std::vector<RowLoopStatistics>& row_loops,
    const platform::CacheSizes& caches, std::span<float> sequences);

}  // namespace solver_advisor::spmv
