#include "features/boundary_rows.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <vector>

#include "base/random.hpp"
#include "base/statistics.hpp"

namespace solver_advisor::features {
namespace {

// A penalty row with off-diagonal entries has a 1-norm above kMinPenaltyRatio times the typical row
// norm. In addition, its absolute row sum is at least kMinPenaltySumFraction times its 1-norm (a
// penalised boundary mass matrix), or it has two nonzeros (a multipoint constraint).
constexpr double kMinPenaltyRatio = 10;
constexpr double kMinPenaltySumFraction = 0.6;

struct RowSums {
  double diagonal = 0;
  double sum = 0;
  double norm = 0;
  int nonzero_count = 0;

  template <class Index>
  void add_entries(const sparse::CompressedView<Index>& lines, std::int64_t row,
                   std::int64_t diagonal_column) {
    for (std::int64_t entry = lines.begin(row); entry < lines.end(row); ++entry) {
      if (lines.get_index(entry) == diagonal_column) diagonal = lines.values[entry];
      nonzero_count += lines.values[entry] != 0 ? 1 : 0;
      sum += lines.values[entry];
      norm += std::abs(lines.values[entry]);
    }
  }

  [[nodiscard]] bool is_constraint() const {
    return std::abs(diagonal) >= kConstraintDominance * norm;
  }
};

template <class Index>
bool has_dominant_row(const sparse::CompressedView<Index>& rows,
                      const sparse::DistributedPart* part, const Features& features) {
  constexpr int kSampleCount = 32;
  const base::Communicator communicator = sparse::get_communicator(part);
  const auto sum_row = [&](std::int64_t row) {
    RowSums sums;
    sums.add_entries(rows, row, row);
    if (part != nullptr) sums.add_entries(part->off_diagonal_block.get_view(), row, -1);
    return sums;
  };
  std::vector<double> norms;
  base::Random random(1);
  for (int draw = 0;
       rows.get_line_count() > 0 && draw < 8 * kSampleCount && norms.size() < kSampleCount;
       ++draw) {
    const RowSums sums =
        sum_row(static_cast<std::int64_t>(random.draw_index(rows.get_line_count())));
    if (!sums.is_constraint()) norms.push_back(sums.norm);
  }
  double negated_norm = norms.empty() ? -base::kInfinity : -base::compute_quantile(norms, 0.1);
  communicator.all_reduce_max_scalars(negated_norm);
  const double typical_norm = -negated_norm;
  const double min_ratio = features[Feature::decoupled_share] > 0 ? 1 : kMinPenaltyRatio;
  bool is_found =
      features[Feature::max_diagonal] > min_ratio * typical_norm &&
      std::ranges::any_of(
          std::views::iota(std::int64_t{0}, rows.get_line_count()), [&](std::int64_t row) {
            const RowSums sums = sum_row(row);
            return sums.norm > (sums.is_constraint() ? 1 : kMinPenaltyRatio) * typical_norm &&
                   (std::abs(sums.sum) >= kMinPenaltySumFraction * sums.norm ||
                    sums.nonzero_count == 2);
          });
  communicator.all_reduce_max_scalars(is_found);
  return is_found;
}

}  // namespace

bool has_dominant_boundary_rows(const sparse::Matrix& matrix, const sparse::DistributedPart* part,
                                const Features& features) {
  // A row's norm is at least the smallest nonzero diagonal entry, unless its diagonal is zero.
  if (features[Feature::max_diagonal] == features[Feature::min_diagonal] &&
      features[Feature::zero_diagonal_share] == 0)
    return false;
  const sparse::Shape& shape = matrix.get_shape();
  if (shape.storage == sparse::Storage::full &&
      (shape.layout == sparse::Layout::by_rows || is_symmetric(features)))
    return matrix.visit_view(
        [&](const auto& rows) { return has_dominant_row(rows, part, features); });
  // Before the matrix is copied, the smallest diagonal entry serves as a lower bound on the typical
  // row norm.
  if (features[Feature::decoupled_share] == 0 && features[Feature::zero_diagonal_share] == 0 &&
      features[Feature::max_diagonal] <= kMinPenaltyRatio * features[Feature::min_diagonal])
    return false;
  return has_dominant_row(sparse::copy_full_rows<std::int64_t>(matrix, true).get_view(), part,
                          features);
}

}  // namespace solver_advisor::features
