#pragma once

#include <cstdint>

// LU factorisation of a block tridiagonal matrix with `length` blocks of at most
// config::kMaxGridBlockSize rows. It pivots only within the blocks.
namespace solver_advisor::multigrid {

[[nodiscard]] constexpr std::int64_t count_node_factors(int block_size) {
  return std::int64_t{3} * block_size * block_size;
}

// `entries` has count_node_factors() arrays: the lower, the diagonal and the upper block, each by
// rows. `factors` gets that many values for each node. The unknown of a zero pivot is set to zero.
void factor_block_tridiagonal(int block_size, const float* const* entries, std::int64_t length,
                              float* factors);

// The unknowns of a node are `stride` apart in `b` and in `x`. `factors` must be readable for 8
// values beyond its end, and `workspace` has 8 values for each node. The factors that follow
// (`direction` 1) or precede (-1) these are prefetched.
void solve_block_tridiagonal(int block_size, const float* factors, int direction,
                             std::int64_t length, std::int64_t stride, const float* b,
                             float* workspace, float* x);

}  // namespace solver_advisor::multigrid
