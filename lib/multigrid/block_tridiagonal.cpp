#include "multigrid/block_tridiagonal.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <utility>

#include "base/simd.hpp"
#include "config/grid_generator.hpp"

// With the Schur complements S, the factors are S^-1, S^-1 L and S^-1 U.
namespace solver_advisor::multigrid {
namespace {

// Rounding errors leave a pivot of this relative size in a singular matrix.
constexpr float kMinPivotRatio = 2e-6F;

float invert_pivot(float pivot, float original) {
  return std::abs(pivot) > kMinPivotRatio * std::abs(original) ? 1 / pivot : 0;
}

// The three factors are separate arrays.
void factor_scalars(const float* const* entries, std::int64_t length, float* factors) {
  float inverse = 0;
  for (std::int64_t x = 0; x < length; ++x) {
    const float product = x > 0 ? entries[0][x] * entries[2][x - 1] : 0;
    inverse = invert_pivot(entries[1][x] - product * inverse, entries[1][x]);
    factors[x] = inverse;
    factors[length + x] = inverse * entries[0][x];
    factors[2 * length + x] = inverse * entries[2][x];
  }
}

// Computes output[i] = input[i] - factors[i] * output[i - kStep]. Every second element depends on
// the second before it directly, which halves the chain of dependent operations.
template <std::int64_t kStep>
[[gnu::always_inline]] inline void run_recurrence(const float* input, const float* factors,
                                                  std::int64_t length, float* output,
                                                  const float* prefetched) {
  float previous = 0;
  std::int64_t index = 0;
  for (; length >= 4; length -= 4, index += 4 * kStep, prefetched += 6) {
    __builtin_prefetch(prefetched);
    const float first = input[index] - factors[index] * previous;
    const float second = input[index + kStep] - factors[index + kStep] * input[index] +
                         factors[index + kStep] * factors[index] * previous;
    const float third = input[index + 2 * kStep] - factors[index + 2 * kStep] * second;
    previous = input[index + 3 * kStep] - factors[index + 3 * kStep] * input[index + 2 * kStep] +
               factors[index + 3 * kStep] * factors[index + 2 * kStep] * second;
    output[index] = first;
    output[index + kStep] = second;
    output[index + 2 * kStep] = third;
    output[index + 3 * kStep] = previous;
  }
  for (; length > 0; --length, index += kStep)
    output[index] = previous = input[index] - factors[index] * previous;
}

SOLVER_ADVISOR_VECTORISED void solve_scalars(const float* factors, const float* next_factors,
                                             std::int64_t length, std::int64_t /*stride*/,
                                             const float* b, float* workspace, float* x) {
#pragma omp simd
  for (std::int64_t index = 0; index < length; ++index)
    workspace[index] = factors[index] * b[index];
  run_recurrence<1>(workspace, factors + length, length, workspace, next_factors);
  run_recurrence<-1>(workspace + length - 1, factors + 3 * length - 1, length, x + length - 1,
                     next_factors + 3 * length / 2);
}

using FourLanes [[gnu::vector_size(4 * sizeof(float))]] = float;
using EightLanes [[gnu::vector_size(8 * sizeof(float))]] = float;

// The rows of the blocks [S I L U] of one node.
template <int kSize>
using AugmentedRows = std::array<std::array<float, std::size_t{4} * kSize>, kSize>;

// Turns `rows` into [I S^-1 S^-1L S^-1U]. `diagonal_blocks` has the entries of S before
// elimination.
template <int kSize>
void eliminate_gauss_jordan(const float* const* diagonal_blocks, std::int64_t x,
                            AugmentedRows<kSize>& rows) {
  for (int pivot = 0; pivot < kSize; ++pivot) {
    for (int row = pivot + 1; row < kSize; ++row) {
      if (std::abs(rows[row][pivot]) > 100 * std::abs(rows[pivot][pivot]))
        std::swap(rows[row], rows[pivot]);
    }
    const float inverse =
        invert_pivot(rows[pivot][pivot], diagonal_blocks[std::ptrdiff_t{pivot} * (kSize + 1)][x]);
    for (float& value : rows[pivot]) value *= inverse;
    for (int row = 0; row < kSize; ++row) {
      if (row == pivot) continue;
      const float factor = rows[row][pivot];
      for (int column = 0; column < 4 * kSize; ++column)
        rows[row][column] -= factor * rows[pivot][column];
    }
  }
}

// The three factors of a node are consecutive, each by columns.
template <int kSize>
void factor_blocks(const float* const* entries, std::int64_t length, float* factors) {
  constexpr int kBlockEntryCount = kSize * kSize;
  for (std::int64_t x = 0; x < length; ++x, factors += count_node_factors(kSize)) {
    AugmentedRows<kSize> rows{};
    for (int row = 0; row < kSize; ++row) {
      rows[row][kSize + row] = 1;
      for (int column = 0; column < kSize; ++column) {
        const int entry = row * kSize + column;
        rows[row][column] = entries[kBlockEntryCount + entry][x];
        rows[row][2 * kSize + column] = entries[entry][x];
        rows[row][3 * kSize + column] = entries[2 * kBlockEntryCount + entry][x];
      }
      for (int column = 0; column < kSize && x > 0; ++column) {
        for (int inner = 0; inner < kSize; ++inner)
          rows[row][column] -=
              rows[row][2 * kSize + inner] * factors[(column - kSize) * kSize + inner];
      }
    }
    eliminate_gauss_jordan<kSize>(entries + kBlockEntryCount, x, rows);
    for (int column = 0; column < 3 * kSize; ++column) {
      for (int row = 0; row < kSize; ++row)
        factors[column * kSize + row] = rows[row][kSize + column];
    }
  }
}

// A SIMD vector holds a column of a block. Its further lanes are never used.
template <int kSize>
SOLVER_ADVISOR_VECTORISED void solve_blocks(const float* factors, const float* next_factors,
                                            std::int64_t length, std::int64_t stride,
                                            const float* b, float* workspace, float* x) {
  using Lanes = std::conditional_t<kSize <= 4, FourLanes, EightLanes>;
  constexpr std::int64_t kWidth = sizeof(Lanes) / sizeof(float);
  Lanes column;
  Lanes previous{};
  for (std::int64_t node = 0; node < length; ++node) {
    const float* const block = factors + node * count_node_factors(kSize);
    for (std::int64_t index = 0; index < count_node_factors(kSize); index += 16)
      __builtin_prefetch(next_factors + node * count_node_factors(kSize) + index);
    Lanes sum{};
    for (int index = 0; index < kSize; ++index) {
      std::memcpy(&column, block + std::ptrdiff_t{index} * kSize, sizeof column);
      sum += column * b[index * stride + node];
    }
    for (int index = 0; index < kSize; ++index) {
      std::memcpy(&column, block + std::ptrdiff_t{kSize + index} * kSize, sizeof column);
      sum -= column * previous[index];
    }
    previous = sum;
    std::memcpy(workspace + node * kWidth, &sum, sizeof sum);
  }
  previous = Lanes{};
  for (std::int64_t node = length - 1; node >= 0; --node) {
    const float* const block = factors + node * count_node_factors(kSize);
    Lanes sum;
    std::memcpy(&sum, workspace + node * kWidth, sizeof sum);
    for (int index = 0; index < kSize; ++index) {
      std::memcpy(&column, block + std::ptrdiff_t{2 * kSize + index} * kSize, sizeof column);
      sum -= column * previous[index];
    }
    previous = sum;
    for (int index = 0; index < kSize; ++index) x[index * stride + node] = sum[index];
  }
}

constexpr std::array kFactorFunctions{factor_scalars,   factor_blocks<2>, factor_blocks<3>,
                                      factor_blocks<4>, factor_blocks<5>, factor_blocks<6>};
const std::array kSolveFunctions{solve_scalars,   solve_blocks<2>, solve_blocks<3>,
                                 solve_blocks<4>, solve_blocks<5>, solve_blocks<6>};
static_assert(kFactorFunctions.size() == config::kMaxGridBlockSize);

}  // namespace

void factor_block_tridiagonal(int block_size, const float* const* entries, std::int64_t length,
                              float* factors) {
  kFactorFunctions[block_size - 1](entries, length, factors);
}

void solve_block_tridiagonal(int block_size, const float* factors, int direction,
                             std::int64_t length, std::int64_t stride, const float* b,
                             float* workspace, float* x) {
  if (length == 0) return;
  kSolveFunctions[block_size - 1](factors,
                                  factors + direction * length * count_node_factors(block_size),
                                  length, stride, b, workspace, x);
}

}  // namespace solver_advisor::multigrid
