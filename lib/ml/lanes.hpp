#pragma once

#include <cstddef>
#include <cstring>
#include <span>

// These functions keep short sums in SIMD registers. With plain loops the compiler keeps the
// accumulators in memory, which is several times slower.
namespace solver_advisor::ml {

inline constexpr std::size_t kLaneCount = 8;
using FloatVector [[gnu::vector_size(kLaneCount * sizeof(float))]] = float;

// Computes sum += values * factor, where `factor` is a float or a FloatVector.
template <class Factor>
[[gnu::always_inline]] inline void add_product(FloatVector& sum, const float* values,
                                               const Factor& factor) {
  FloatVector operand;
  std::memcpy(&operand, values, sizeof operand);
  sum += operand * factor;
}

[[gnu::always_inline]] inline void add_products(FloatVector& sum, const float* values,
                                                std::span<const float> factors) {
#pragma GCC unroll 8
  for (std::size_t offset = 0; offset < factors.size(); offset += kLaneCount) {
    FloatVector factor;
    std::memcpy(&factor, &factors[offset], sizeof factor);
    add_product(sum, values + offset, factor);
  }
}

[[gnu::always_inline]] inline float sum_lanes(const FloatVector& sum) {
  return ((sum[0] + sum[4]) + (sum[1] + sum[5])) + ((sum[2] + sum[6]) + (sum[3] + sum[7]));
}

}  // namespace solver_advisor::ml
