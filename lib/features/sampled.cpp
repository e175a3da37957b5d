#include <algorithm>
#include <cmath>

#include "features/row_sample.hpp"
#include "features/stages.hpp"

namespace solver_advisor::features {
namespace {

class Moments {
 public:
  void add_value(double value) {
    count_ += 1;
    sum_ += value;
    square_sum_ += value * value;
    max_ = std::max(max_, value);
  }

  template <class... Accumulators>
  static void reduce_over_ranks(const base::Communicator& communicator, Accumulators&... moments) {
    communicator.all_reduce_sum_scalars(moments.count_..., moments.sum_..., moments.square_sum_...);
    communicator.all_reduce_max_scalars(moments.max_...);
  }

  [[nodiscard]] double get_mean() const { return sum_ / std::max(count_, 1.0); }
  [[nodiscard]] double get_mean_square() const { return square_sum_ / std::max(count_, 1.0); }
  [[nodiscard]] double get_standard_deviation() const {
    return std::sqrt(std::max(0.0, get_mean_square() - get_mean() * get_mean()));
  }
  [[nodiscard]] double get_sum() const { return sum_; }
  [[nodiscard]] double get_square_sum() const { return square_sum_; }
  [[nodiscard]] double get_max() const { return count_ > 0 ? max_ : 0; }

 private:
  double count_ = 0;
  double sum_ = 0;
  double square_sum_ = 0;
  double max_ = -base::kInfinity;
};

void add_structure_features(const RowSample& sample, const MatrixStatistics& statistics,
                            Features& features) {
  using enum Feature;
  const sparse::CompressedView<std::int64_t> lines = sample.rows.get_view();
  Moments lengths;
  Moments short_rows;
  Moments envelope_widths;
  Moments consecutive_counts;
  for (std::int64_t index = 0; index < lines.get_line_count(); ++index) {
    const std::int64_t length = lines.end(index) - lines.begin(index);
    const std::int64_t first_column =
        length > 0 ? lines.get_index(lines.begin(index)) : sample.row_indices[index];
    lengths.add_value(static_cast<double>(length));
    double consecutive_count = 0;
    for (std::int64_t entry = lines.begin(index) + 1; entry < lines.end(index); ++entry) {
      consecutive_count += lines.get_index(entry) == lines.get_index(entry - 1) + 1 ? 1 : 0;
    }
    consecutive_counts.add_value(consecutive_count);
    short_rows.add_value(length <= 4 ? 1 : 0);
    envelope_widths.add_value(static_cast<double>(
        std::max<std::int64_t>(0, sample.row_indices[index] - first_column) + 1));
  }
  Moments::reduce_over_ranks(statistics.communicator, lengths, short_rows, envelope_widths,
                             consecutive_counts);
  const double length = std::max(1.0, lengths.get_mean());
  features[row_length_spread] = lengths.get_standard_deviation() / length;
  features[short_row_share] = short_rows.get_mean();
  features[adjacent_share] = consecutive_counts.get_sum() / std::max(1.0, lengths.get_sum());
  features[envelope_fill] = envelope_widths.get_mean() / length;
  features[envelope_work] = envelope_widths.get_mean_square() / length;
}

void add_dominance_features(const RowSample& sample, const MatrixStatistics& statistics,
                            Features& features) {
  using enum Feature;
  const double scale = compute_unit_scale(statistics.max_magnitude);
  const sparse::CompressedView<std::int64_t> lines = sample.rows.get_view();
  Moments log_ratios;
  Moments log_norms;
  Moments log_excesses;
  Moments deficits;
  for (std::int64_t index = 0; index < lines.get_line_count(); ++index) {
    const std::int64_t row = sample.row_indices[index] - statistics.first_row;
    const double diagonal = std::abs(statistics.diagonal[row]) * scale;
    const double off_diagonal_sum = statistics.row_sums[row] * scale;
    const double row_norm = std::max(diagonal + off_diagonal_sum, 1e-300);
    double signed_sum = 0;
    for (std::int64_t entry = lines.begin(index); entry < lines.end(index); ++entry) {
      signed_sum += lines.values[entry] * scale;
    }
    log_ratios.add_value(
        std::log10(diagonal == 0 ? 1e4 : std::clamp(off_diagonal_sum / diagonal, 1e-4, 1e4)));
    log_norms.add_value(std::log10(row_norm));
    log_excesses.add_value(std::log10(std::max(1e-6, std::abs(signed_sum) / row_norm)));
    deficits.add_value(
        std::copysign(1.0, statistics.diagonal[row]) * signed_sum < -1e-6 * row_norm ? 1 : 0);
  }
  Moments::reduce_over_ranks(statistics.communicator, log_ratios, log_norms, log_excesses,
                             deficits);
  features[deficit_share] = deficits.get_mean();
  features[mean_dominance] = log_ratios.get_mean();
  features[worst_dominance] = log_ratios.get_max();
  features[row_scale_spread] = log_norms.get_standard_deviation();
  features[row_sum_excess] = log_excesses.get_mean();
}

// The coupling of i and j is |a_ij| / sqrt|a_ii a_jj|, which is invariant under symmetric diagonal
// scaling.
void add_coupling_features(const RowSample& sample, const MatrixStatistics& statistics,
                           Features& features) {
  using enum Feature;
  constexpr double kMaxCoupling = 100;
  const sparse::CompressedView<std::int64_t> lines = sample.rows.get_view();
  Moments sums;
  Moments square_sums;
  Moments maxima;
  Moments evenness;
  for (std::int64_t index = 0; index < lines.get_line_count(); ++index) {
    const std::int64_t row = sample.row_indices[index] - statistics.first_row;
    if (statistics.diagonal[row] == 0) continue;
    const double sqrt_diagonal = std::sqrt(std::abs(statistics.diagonal[row]));
    Moments couplings;
    for (std::int64_t entry = lines.begin(index); entry < lines.end(index); ++entry) {
      const double column_diagonal = std::abs(sample.diagonals[entry]);
      if (lines.get_index(entry) == sample.row_indices[index] || column_diagonal == 0) continue;
      couplings.add_value(std::min(kMaxCoupling, std::abs(lines.values[entry]) /
                                                     (sqrt_diagonal * std::sqrt(column_diagonal))));
    }
    sums.add_value(couplings.get_sum());
    square_sums.add_value(couplings.get_square_sum());
    maxima.add_value(couplings.get_max());
    if (couplings.get_square_sum() > 0)
      evenness.add_value(couplings.get_mean() * couplings.get_mean() / couplings.get_mean_square());
  }
  Moments::reduce_over_ranks(statistics.communicator, sums, square_sums, maxima, evenness);
  features[coupling_sum] = sums.get_mean();
  features[coupling_squares] = square_sums.get_mean();
  features[strongest_coupling] = maxima.get_max();
  features[coupling_evenness] = evenness.get_mean();
}

}  // namespace

void add_sampled_features(const sparse::Matrix& matrix, const MatrixStatistics& statistics,
                          Features& features) {
  const RowSample sample = sample_rows(matrix, statistics);
  add_structure_features(sample, statistics, features);
  add_dominance_features(sample, statistics, features);
  add_coupling_features(sample, statistics, features);
}

}  // namespace solver_advisor::features
