#pragma once

#include <cstdint>

namespace solver_advisor::features {

// Totals over the nonzeros of a strict triangle. The distance of a_ij is |i - j|.
struct TriangleTotals {
  std::int64_t nonzero_count = 0;
  std::int64_t bandwidth = 0;
  std::int64_t distance_sum = 0;
};

// Counts the pairs (a_ij, a_ji), i > j, in which both entries are nonzero.
struct PairTotals {
  std::int64_t both_nonzero_count = 0;
  std::int64_t equal_count = 0;
  std::int64_t opposite_count = 0;
  // The sum of |a_ij - a_ji| over all pairs, including those with a zero.
  double difference_sum = 0;
};

}  // namespace solver_advisor::features
