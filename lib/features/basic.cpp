#include <algorithm>
#include <cmath>

#include "base/simd.hpp"
#include "features/stages.hpp"

namespace solver_advisor::features {
namespace {

struct RowTotals {
  std::int64_t nonzero_diagonal_count;
  std::int64_t dominant_row_count;
  double max_diagonal;
  double min_diagonal;
  double one_norm;
  double infinity_norm;
};

SOLVER_ADVISOR_VECTORISED RowTotals compute_row_totals(const MatrixStatistics& statistics) {
  const double* const diagonal = statistics.diagonal.data();
  const double* const row_sums = statistics.row_sums.data();
  const double* const column_sums = statistics.column_sums.data();
  std::int64_t nonzero_count = 0;
  std::int64_t dominant_count = 0;
  double max_magnitude = 0;
  double min_magnitude = base::kInfinity;
  double one_norm = 0;
  double infinity_norm = 0;
#pragma omp simd reduction(+ : nonzero_count, dominant_count) \
    reduction(max : max_magnitude, one_norm, infinity_norm) reduction(min : min_magnitude)
  for (std::size_t row = 0; row < statistics.diagonal.size(); ++row) {
    const double magnitude = std::abs(diagonal[row]);
    const double row_norm = magnitude + row_sums[row];
    const double column_norm = magnitude + column_sums[row];
    const double nonzero_magnitude = magnitude != 0 ? magnitude : base::kInfinity;
    nonzero_count += static_cast<std::int64_t>(magnitude != 0);
    dominant_count += static_cast<std::int64_t>(magnitude > row_sums[row]);
    max_magnitude = magnitude > max_magnitude ? magnitude : max_magnitude;
    min_magnitude = nonzero_magnitude < min_magnitude ? nonzero_magnitude : min_magnitude;
    one_norm = column_norm > one_norm ? column_norm : one_norm;
    infinity_norm = row_norm > infinity_norm ? row_norm : infinity_norm;
  }
  return {nonzero_count, dominant_count, max_magnitude, min_magnitude, one_norm, infinity_norm};
}

}  // namespace

void add_basic_features(const MatrixStatistics& statistics, Features& features) {
  using enum Feature;
  const auto set_feature = [&](Feature feature, auto value) {
    features[feature] = static_cast<double>(value);
  };
  RowTotals totals = compute_row_totals(statistics);
  double negated_min_diagonal = -totals.min_diagonal;
  statistics.communicator.all_reduce_sum_scalars(totals.nonzero_diagonal_count,
                                                 totals.dominant_row_count);
  statistics.communicator.all_reduce_max_scalars(totals.max_diagonal, negated_min_diagonal,
                                                 totals.one_norm, totals.infinity_norm);
  const auto n = static_cast<double>(statistics.row_count);
  const std::int64_t off_diagonal_count =
      statistics.lower.nonzero_count + statistics.upper.nonzero_count;

  set_feature(rows, n);
  set_feature(nonzeros, off_diagonal_count + totals.nonzero_diagonal_count);
  set_feature(lower_nonzeros, statistics.lower.nonzero_count);
  set_feature(upper_nonzeros, statistics.upper.nonzero_count);
  set_feature(max_row_nonzeros, statistics.max_row_length);
  set_feature(mean_row_nonzeros, features[nonzeros] / n);
  set_feature(max_diagonal, totals.max_diagonal);
  set_feature(min_diagonal, totals.nonzero_diagonal_count > 0 ? -negated_min_diagonal : 0);
  set_feature(lower_bandwidth, statistics.lower.bandwidth);
  set_feature(upper_bandwidth, statistics.upper.bandwidth);
  set_feature(ones, statistics.one_count);
  set_feature(dominant_rows, totals.dominant_row_count);
  set_feature(one_norm, totals.one_norm);
  set_feature(infinity_norm, totals.infinity_norm);
  set_feature(frobenius_norm, statistics.frobenius_norm);

  // The distance sum of a dense triangle is the sum of i (n - i).
  const double dense_distance_sum = std::max(1.0, (n - 1) * n * (n + 1) / 6);
  set_feature(lower_spread,
              static_cast<double>(statistics.lower.distance_sum) / dense_distance_sum);
  set_feature(upper_spread,
              static_cast<double>(statistics.upper.distance_sum) / dense_distance_sum);

  // A pair (a_ij, a_ji) with a nonzero contributes two nonzeros to A - A', A + A' or P - P' (P is
  // the pattern), unless its entries cancel.
  const std::int64_t occupied_pair_count = off_diagonal_count - statistics.pairs.both_nonzero_count;
  const auto compute_symmetry_score = [&](std::int64_t cancelling_pair_count) {
    return 1 - static_cast<double>(2 * (occupied_pair_count - cancelling_pair_count)) /
                   static_cast<double>(std::max<std::int64_t>(off_diagonal_count, 1));
  };
  set_feature(symmetry, compute_symmetry_score(statistics.pairs.equal_count));
  set_feature(skew_symmetry, compute_symmetry_score(statistics.pairs.opposite_count));
  set_feature(pattern_symmetry, compute_symmetry_score(statistics.pairs.both_nonzero_count));
}

}  // namespace solver_advisor::features
