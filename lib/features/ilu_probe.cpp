#include "features/ilu_probe.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "base/random.hpp"
#include "features/spectrum.hpp"
#include "features/stages.hpp"
#include "features/submatrix.hpp"

namespace solver_advisor::features {
namespace {

using Eigen::VectorXd;
using CsrView = sparse::CompressedView<std::int32_t>;

// Caps the residual reduction well above the level at which rounding errors, and thus the scale of
// the matrix, would affect it.
constexpr double kMaxDigits = 8;

double compute_partial_dot(const CsrView& rows, const double* values, std::int64_t entry,
                           std::int64_t end, const VectorXd& x) {
  double sum = 0;
  for (; entry < end; ++entry) sum += values[entry] * x[rows.indices[entry]];
  return sum;
}

VectorXd multiply_rows(const CsrView& rows, const VectorXd& x) {
  VectorXd y(x.size());
  for (std::int64_t row = 0; row < y.size(); ++row)
    y[row] = compute_partial_dot(rows, rows.values.data(), rows.begin(row), rows.end(row), x);
  return y;
}

class IncompleteLu {
 public:
  IncompleteLu(const CsrView& rows, IluProbeResult& result)
      : rows_(rows),
        values_(rows.values.begin(), rows.values.end()),
        diagonal_entries_(rows.get_line_count()) {
    constexpr double kMinPivot = 1e-6;
    std::vector<double> work(rows.get_line_count());
    std::vector<std::int32_t> last_row(rows.get_line_count(), -1);
    for (std::int32_t row = 0; row < rows.get_line_count(); ++row) {
      for (std::int64_t entry = rows.begin(row); entry < rows.end(row); ++entry) {
        work[rows.indices[entry]] = values_[entry];
        last_row[rows.indices[entry]] = row;
      }
      diagonal_entries_[row] = eliminate_row(row, work, last_row);
      const double pivot = work[row];
      result.min_pivot = std::min(result.min_pivot, std::max(std::abs(pivot), kMinPivot));
      // A pivot counts as bad if it is near zero or has the opposite sign to the diagonal entry.
      result.bad_pivot_fraction += static_cast<double>(!(std::abs(pivot) > kMinPivot) ||
                                                       pivot * values_[diagonal_entries_[row]] < 0);
      work[row] = std::abs(pivot) > kMinPivot ? 1 / pivot : 1;
      for (std::int64_t entry = rows.begin(row); entry < rows.end(row); ++entry)
        values_[entry] = std::clamp(work[rows.indices[entry]], -kMaxMagnitude, kMaxMagnitude);
    }
    const auto count = static_cast<double>(rows.get_line_count());
    result.bad_pivot_fraction /= count;
    result.dropped_mass = std::min(dropped_sum_ / count, kMaxMagnitude);
    if (update_count_ > 0)
      result.kept_update_fraction =
          static_cast<double>(kept_count_) / static_cast<double>(update_count_);
  }

  [[nodiscard]] VectorXd apply_inverse(VectorXd x) const {
    for (std::int64_t row = 0; row < x.size(); ++row)
      x[row] -=
          compute_partial_dot(rows_, values_.data(), rows_.begin(row), diagonal_entries_[row], x);
    for (std::int64_t row = x.size() - 1; row >= 0; --row) {
      x[row] = values_[diagonal_entries_[row]] *
               (x[row] - compute_partial_dot(rows_, values_.data(), diagonal_entries_[row] + 1,
                                             rows_.end(row), x));
    }
    return x;
  }

 private:
  static constexpr double kMaxMagnitude = 1e8;

  // Returns the index of the row's diagonal entry. Updates to `work` outside the row's pattern are
  // never read.
  std::int64_t eliminate_row(std::int32_t row, std::vector<double>& work,
                             const std::vector<std::int32_t>& last_row) {
    // The limit keeps the cost linear for matrices with dense rows.
    constexpr std::int64_t kMaxUpdateCount = 128;
    std::int64_t entry = rows_.begin(row);
    for (; rows_.indices[entry] < row; ++entry) {
      const std::int32_t pivot_row = rows_.indices[entry];
      const double factor = work[pivot_row] = std::clamp(
          work[pivot_row] * values_[diagonal_entries_[pivot_row]], -kMaxMagnitude, kMaxMagnitude);
      const std::int64_t first = diagonal_entries_[pivot_row] + 1;
      const std::int64_t last = std::min(rows_.end(pivot_row), first + kMaxUpdateCount);
      std::int64_t kept_count = 0;
      double dropped_sum = 0;
      for (std::int64_t pivot_entry = first; pivot_entry < last; ++pivot_entry) {
        const std::int32_t column = rows_.indices[pivot_entry];
        const double update = factor * values_[pivot_entry];
        const auto is_kept = static_cast<int>(last_row[column] == row);
        work[column] -= update;
        kept_count += is_kept;
        dropped_sum += (1 - is_kept) * std::abs(update);
      }
      update_count_ += last - first;
      kept_count_ += kept_count;
      dropped_sum_ += dropped_sum;
    }
    return entry;
  }

  CsrView rows_;
  // The pivots are stored as their inverses.
  std::vector<double> values_;
  std::vector<std::int64_t> diagonal_entries_;
  std::int64_t update_count_ = 0;
  std::int64_t kept_count_ = 0;
  double dropped_sum_ = 0;
};

// Returns -log10 of the minimal residual norm over the Krylov subspace after each iteration.
template <class ApplyOperator>
std::vector<double> compute_residual_reductions(const ApplyOperator& apply_operator,
                                                VectorXd residual, int iteration_count) {
  std::vector<double> digits(iteration_count, 0);
  std::vector<VectorXd> basis;
  basis.reserve(iteration_count);
  for (int iteration = 0; iteration < iteration_count; ++iteration) {
    VectorXd direction = apply_operator(iteration == 0 ? residual : basis.back());
    const double initial_norm = direction.norm();
    for (const VectorXd& basis_vector : basis)
      direction -= basis_vector.dot(direction) * basis_vector;
    if (!(direction.norm() > 1e-10 * initial_norm && std::isfinite(initial_norm))) break;
    basis.emplace_back(direction.normalized());
    residual -= basis.back().dot(residual) * basis.back();
    std::ranges::fill(std::span(digits).subspan(iteration),
                      std::min(kMaxDigits, -std::log10(residual.norm())));
    if (digits.back() == kMaxDigits) break;
  }
  return digits;
}

// Returns the minimum of x'Bx / x'x over the span of `inputs`, where `outputs` holds B times each
// input. ILU amplifies the lowest modes in the inputs, so the bound is much tighter than that of an
// unpreconditioned Krylov subspace.
double compute_min_ritz_value(const std::vector<VectorXd>& inputs,
                              const std::vector<VectorXd>& outputs) {
  const auto count = std::ssize(inputs);
  Eigen::MatrixXd projected(count, count);
  Eigen::MatrixXd gram(count, count);
  for (Eigen::Index i = 0; i < count; ++i) {
    for (Eigen::Index j = 0; j <= i; ++j) {
      projected(i, j) = projected(j, i) =
          (inputs[i].dot(outputs[j]) + inputs[j].dot(outputs[i])) / 2;
      gram(i, j) = gram(j, i) = inputs[i].dot(inputs[j]);
    }
  }
  // Regularisation bounds the rounding errors for nearly dependent inputs.
  constexpr double kRidge = 1e-7;
  projected.diagonal() += kRidge * gram.diagonal();
  gram.diagonal() *= 1 + kRidge;
  if (!projected.allFinite() || !gram.allFinite()) return 0;
  const double min_eigenvalue = compute_min_generalised_eigenvalue(projected, gram);
  return std::isfinite(min_eigenvalue) ? min_eigenvalue : 0;
}

}  // namespace

IluProbeResult run_ilu_probe(const CsrView& rows, int iteration_count) {
  IluProbeResult result;
  const IncompleteLu factors(rows, result);
  base::Random random(1);
  VectorXd initial_residual(rows.get_line_count());
  for (double& entry : initial_residual) entry = random.draw_uniform();
  initial_residual.normalize();

  std::vector<VectorXd> inputs;
  std::vector<VectorXd> outputs;
  const std::vector<double> digits = compute_residual_reductions(
      [&](const VectorXd& x) {
        return outputs.emplace_back(
            multiply_rows(rows, inputs.emplace_back(factors.apply_inverse(x))));
      },
      initial_residual, iteration_count);
  result.growth = inputs.front().norm() < 1e8 ? inputs.front().norm() : 1e8;
  result.min_ritz_value = compute_min_ritz_value(inputs, outputs);
  result.ilu_reduction = digits.back();
  const int half_count = iteration_count / 2;
  result.ilu_rate = digits.back() == kMaxDigits
                        ? kMaxDigits / half_count
                        : (digits.back() - digits[iteration_count - half_count - 1]) / half_count;
  result.jacobi_reduction =
      compute_residual_reductions([&](const VectorXd& x) { return multiply_rows(rows, x); },
                                  initial_residual, iteration_count)
          .back();
  return result;
}

void add_patch_features(const sparse::Matrix& matrix, const AnyGraph& graph,
                        const MatrixStatistics& statistics, Features& features) {
  using enum Feature;
  const Submatrix submatrix =
      extract_submatrix(matrix, graph, statistics, features, get_patch_entry_count(features));
  const IluProbeResult result = run_ilu_probe(submatrix.rows.get_view(), 6);
  const auto row_count = static_cast<double>(submatrix.rows.offsets.size() - 1);
  features[patch_inner_share] =
      std::min(1.0, static_cast<double>(submatrix.rows.indices.size()) /
                        (row_count * std::max(1.0, features[mean_row_nonzeros])));
  features[patch_depth] = submatrix.level_count;
  features[patch_kept_updates] = result.kept_update_fraction;
  features[patch_dropped_mass] = result.dropped_mass;
  features[patch_least_pivot] = result.min_pivot;
  features[patch_bad_pivots] = result.bad_pivot_fraction;
  features[patch_least_ritz] = result.min_ritz_value;
  features[patch_growth] = result.growth;
  features[patch_ilu_reduction] = result.ilu_reduction;
  features[patch_jacobi_reduction] = result.jacobi_reduction;
}

void add_trial_features(const sparse::Matrix& matrix, const AnyGraph& graph,
                        const MatrixStatistics& statistics, Features& features) {
  using enum Feature;
  const IluProbeResult result = run_ilu_probe(
      extract_submatrix(matrix, graph, statistics, features, kTrialEntryCount).rows.get_view(), 8);
  features[trial_kept_updates] = result.kept_update_fraction;
  features[trial_dropped_mass] = result.dropped_mass;
  features[trial_least_pivot] = result.min_pivot;
  features[trial_bad_pivots] = result.bad_pivot_fraction;
  features[trial_least_ritz] = result.min_ritz_value;
  features[trial_growth] = result.growth;
  features[trial_ilu_reduction] = result.ilu_reduction;
  features[trial_ilu_rate] = result.ilu_rate;
  features[trial_jacobi_reduction] = result.jacobi_reduction;
}

}  // namespace solver_advisor::features
