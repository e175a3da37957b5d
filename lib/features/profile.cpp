#include <algorithm>
#include <cmath>
#include <vector>

#include "base/simd.hpp"
#include "features/stages.hpp"

namespace solver_advisor::features {
namespace {

struct RowCounts {
  double positive_count;
  double negative_count;
  double empty_count;
  double decoupled_count;
  double dominant_count;
  double weakly_dominant_count;
  double off_diagonal_sum;
};

SOLVER_ADVISOR_VECTORISED RowCounts count_rows(const MatrixStatistics& statistics, double scale) {
  // The margin keeps rounding errors from deciding the dominance of rows whose exact sum is zero.
  constexpr double kMargin = 1e-6;
  const double* const diagonal = statistics.diagonal.data();
  const double* const row_sums = statistics.row_sums.data();
  const double* const column_sums = statistics.column_sums.data();
  std::int64_t positive_count = 0;
  std::int64_t negative_count = 0;
  std::int64_t empty_count = 0;
  std::int64_t decoupled_count = 0;
  std::int64_t dominant_count = 0;
  std::int64_t weakly_dominant_count = 0;
  double sum = 0;
#pragma omp simd reduction(+ : positive_count, negative_count, empty_count, decoupled_count, \
                               dominant_count, weakly_dominant_count, sum)
  for (std::size_t row = 0; row < statistics.diagonal.size(); ++row) {
    const double magnitude = std::abs(diagonal[row]);
    const auto is_decoupled = static_cast<std::int64_t>(row_sums[row] == 0) |
                              static_cast<std::int64_t>(column_sums[row] == 0);
    positive_count += static_cast<std::int64_t>(diagonal[row] > 0);
    negative_count += static_cast<std::int64_t>(diagonal[row] < 0);
    decoupled_count += is_decoupled;
    empty_count += is_decoupled & static_cast<std::int64_t>(magnitude == 0);
    dominant_count += static_cast<std::int64_t>(magnitude * (1 - kMargin) > row_sums[row]);
    weakly_dominant_count += static_cast<std::int64_t>(magnitude >= row_sums[row] * (1 - kMargin));
    sum += row_sums[row] * scale;
  }
  const auto to_double = [](std::int64_t count) { return static_cast<double>(count); };
  return {to_double(positive_count),
          to_double(negative_count),
          to_double(empty_count),
          to_double(decoupled_count),
          to_double(dominant_count),
          to_double(weakly_dominant_count),
          sum};
}

// Returns the lower quartile of the nonzero off-diagonal sums of sampled rows, or infinity if all
// are zero.
double estimate_typical_row_sum(const MatrixStatistics& statistics) {
  constexpr std::int64_t kSampleCount = 61;
  std::vector<double> sums;
  for (std::int64_t row = -statistics.first_row; row < statistics.row_count - statistics.first_row;
       row += 1 + statistics.row_count / kSampleCount)
    sums.push_back(row >= 0 && row < std::ssize(statistics.row_sums) ? statistics.row_sums[row]
                                                                     : 0);
  statistics.communicator.all_reduce_sum(sums);
  std::erase_if(sums, [](double sum) { return !(sum > 0); });
  return sums.empty() ? base::kInfinity : base::compute_quantile(sums, 0.25);
}

}  // namespace

void add_profile_features(const MatrixStatistics& statistics, Features& features) {
  using enum Feature;
  const double n = features[rows];
  const double scale = compute_unit_scale(statistics.max_magnitude);
  RowCounts counts = count_rows(statistics, scale);
  statistics.communicator.all_reduce_sum_scalars(
      counts.positive_count, counts.negative_count, counts.empty_count, counts.decoupled_count,
      counts.dominant_count, counts.weakly_dominant_count, counts.off_diagonal_sum);
  // The cap keeps a few large entries, such as penalty terms, from masking the asymmetry of the
  // others.
  const double reference_sum =
      std::min(counts.off_diagonal_sum, 1e8 * n * (estimate_typical_row_sum(statistics) * scale));
  features[asymmetry] =
      statistics.pairs.difference_sum == 0
          ? 0
          : std::min(1.0, statistics.pairs.difference_sum * scale / reference_sum);
  features[positive_diagonal_share] = counts.positive_count / n;
  features[negative_diagonal_share] = counts.negative_count / n;
  features[zero_diagonal_share] = (n - counts.positive_count - counts.negative_count) / n;
  features[missing_diagonal_share] =
      (n - static_cast<double>(statistics.stored_diagonal_count)) / n;
  features[empty_lines] = counts.empty_count;
  features[decoupled_share] = counts.decoupled_count / n;
  features[dominant_share] = counts.dominant_count / n;
  features[weakly_dominant_share] = counts.weakly_dominant_count / n;
  features[diagonal_decades] = features[max_diagonal] == 0 ? 0
                                                           : std::log10(features[max_diagonal]) -
                                                                 std::log10(features[min_diagonal]);

  const double off_diagonal_count = features[lower_nonzeros] + features[upper_nonzeros];
  const double positive_fraction =
      (static_cast<double>(statistics.positive_count) - counts.positive_count) /
      std::max(1.0, off_diagonal_count);
  features[opposing_share] =
      counts.negative_count > counts.positive_count ? positive_fraction : 1 - positive_fraction;
}

}  // namespace solver_advisor::features
