#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "sparse/matrix.hpp"

// An SpMV is a sequence of steps: the entries of each row, followed by the end of the row. A block
// is kStepsPerBlock consecutive steps; the last block of a matrix may be shorter.
namespace solver_advisor::spmv {

inline constexpr int kStepsPerBlock = 128;
inline constexpr int kSampledBlockCount = 32;
// PETSc processes up to this many consecutive rows with identical columns as one inode.
inline constexpr int kMaxInodeSize = 5;

// Holds a zero-based copy of one block and of a window of rows and entries around it.
struct Block {
  static constexpr int kMaxPrecedingRows = 24;
  static constexpr int kMinFollowingRows = 48;
  static constexpr int kMaxRows = kMaxPrecedingRows + kStepsPerBlock + 8;
  static constexpr int kMaxPrecedingEntries = 192;

  int step_count = 0;
  int row_end_count = 0;
  // The block starts in matrix row `first_row`, after `skipped_entry_count` entries of that row.
  std::int64_t first_row = 0;
  std::int64_t skipped_entry_count = 0;

  // The block's first row has index `preceding_row_count` in the arrays below.
  int preceding_row_count = 0;
  int row_count = 0;
  std::array<std::int32_t, kMaxRows> row_lengths;
  // The flags are valid only for indices in [compared_begin, compared_end).
  std::array<bool, kMaxRows> equals_previous_row;
  int compared_begin = 0;
  int compared_end = 0;

  // The block's first entry has index `preceding_entry_count` in `columns`.
  int preceding_entry_count = 0;
  std::array<std::int64_t, kMaxPrecedingEntries + kStepsPerBlock> columns;
};

// Describes one iteration of PETSc's outer loop, which processes a row or an inode.
struct Loop {
  std::uint32_t length;
  std::uint32_t row_count;
};

struct Sample {
  std::int64_t row_count = 0;
  std::int64_t column_count = 0;
  std::int64_t entry_count = 0;
  // Holds every block of a small matrix, or else one from each of kSampledBlockCount equal strata.
  std::vector<Block> blocks;
  // `inodes_per_row` is estimated from the sample. PETSc uses inodes if it is at most 0.8.
  double inodes_per_row = 1;
  bool uses_inodes = false;
  // Holds the concatenated loops of a few long row ranges.
  std::vector<Loop> loops;
};

// Reads a bounded part of a CSR pattern with full storage, and no values. The arrays need not be
// validated: all reads are bounds-checked, and an invalid element that is read causes an exception.
template <class Index>
[[nodiscard]] Sample sample_matrix(const sparse::CompressedView<Index>& rows,
                                   std::int64_t column_count);

// Samples `matrix` as PETSc would store it. Any layout other than full CSR is converted first.
[[nodiscard]] Sample sample_matrix(const sparse::Matrix& matrix);

}  // namespace solver_advisor::spmv
