#include <Eigen/SparseLU>
#include <algorithm>
#include <cmath>
#include <limits>

#include "features/spectrum.hpp"
#include "features/stages.hpp"

// All computations use the matrix scaled to a magnitude near 1, so that A'A neither overflows nor
// underflows.
namespace solver_advisor::features {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr double kEpsilon = std::numeric_limits<double>::epsilon();

struct SpectralSummary {
  double max_eigenvalue = 0;
  double second_eigenvalue = 0;
  double min_eigenvalue = 0;
  double mean_eigenvalue = 0;
  double max_singular_value = 0;
  double min_singular_value = 0;
  Spectrum singular_values;
};

double compute_mean_magnitude(const Spectrum& spectrum) {
  double sum = 0;
  for (const SpectralPoint& point : spectrum) sum += point.magnitude * point.weight;
  return sum;
}

double find_min_nonzero(const Spectrum& spectrum) {
  const double zero_threshold =
      static_cast<double>(spectrum.size()) * kEpsilon * spectrum.front().magnitude;
  const auto match = std::ranges::find_last_if(
      spectrum, [&](const SpectralPoint& point) { return point.magnitude > zero_threshold; });
  return match.empty() ? 0 : match.front().magnitude;
}

SpectralSummary summarise_spectra(const Spectrum& eigenvalues, const Spectrum& singular_values) {
  return {.max_eigenvalue = eigenvalues.front().magnitude,
          .second_eigenvalue = eigenvalues[eigenvalues.size() > 1 ? 1 : 0].magnitude,
          .min_eigenvalue = find_min_nonzero(eigenvalues),
          .mean_eigenvalue = compute_mean_magnitude(eigenvalues),
          .max_singular_value = singular_values.front().magnitude,
          .min_singular_value = singular_values.back().magnitude,
          .singular_values = singular_values};
}

void set_spectral_features(const SpectralSummary& summary, double scale, Features& features) {
  using enum Feature;
  // A ratio above 1 / epsilon is indistinguishable from infinity in double precision.
  const auto compute_sqrt_ratio = [](double numerator, double denominator) {
    return std::sqrt(denominator > kEpsilon * numerator ? numerator / denominator : 1 / kEpsilon);
  };
  const double radius = summary.max_eigenvalue;
  features[spectral_radius] = radius / scale;
  features[second_eigenvalue] = summary.second_eigenvalue / scale;
  features[min_eigenvalue] = summary.min_eigenvalue / scale;
  features[sqrt_eigenvalue_ratio] = compute_sqrt_ratio(radius, summary.second_eigenvalue);
  features[sqrt_peak] = compute_sqrt_ratio(
      radius,
      std::max(summary.second_eigenvalue, features[rows] * summary.mean_eigenvalue - radius));
  features[sqrt_condition] =
      compute_sqrt_ratio(summary.max_singular_value, summary.min_singular_value);

  const double sqrt_min = std::sqrt(summary.min_singular_value);
  const double range = std::sqrt(summary.max_singular_value) - sqrt_min;
  double top_fraction = 0;
  double middle_fraction = 0;
  double bottom_fraction = 0;
  for (const SpectralPoint& point : summary.singular_values) {
    const double offset = std::sqrt(point.magnitude) - sqrt_min;
    double& upper_bin = offset > 0.9 * range ? top_fraction : middle_fraction;
    (offset <= 0.1 * range ? bottom_fraction : upper_bin) += point.weight;
  }
  features[top_singular_share] = top_fraction;
  features[middle_singular_share] = middle_fraction;
  features[bottom_singular_share] = bottom_fraction;
}

// Krylov methods find the smallest values of an ill-conditioned matrix only through its inverse.
void refine_min_values(const sparse::Matrix& matrix, double scale, SpectralSummary& summary) {
  constexpr Index kIterationCount = 20;
  std::vector<Eigen::Triplet<double, Index>> entries;
  sparse::for_each_entry(matrix, [&](Index row, Index column, double value) {
    entries.emplace_back(row, column, scale * value);
  });
  Eigen::SparseMatrix<double> scaled(matrix.get_row_count(), matrix.get_row_count());
  scaled.setFromTriplets(entries.begin(), entries.end());
  Eigen::SparseLU<Eigen::SparseMatrix<double>> lu(scaled);
  if (lu.info() != Eigen::Success) {
    summary.min_singular_value = 0;
    return;
  }
  const Operator apply_inverse = [&](const VectorXd& x) -> VectorXd { return lu.solve(x); };
  const Operator apply_gram_inverse = [&](const VectorXd& x) -> VectorXd {
    return lu.transpose().solve(apply_inverse(x));
  };
  const double inverse_norm = std::sqrt(
      run_lanczos(apply_gram_inverse, matrix.get_row_count(), kIterationCount, 1)[0].magnitude);
  if (!(inverse_norm > 0 && inverse_norm < base::kInfinity)) {
    summary.min_singular_value = 0;
    return;
  }
  summary.min_singular_value = 1 / inverse_norm;
  summary.min_eigenvalue =
      1 / run_arnoldi(apply_inverse, matrix.get_row_count(), kIterationCount)[0].magnitude;
}

bool should_factorise(const Features& features) {
  using enum Feature;
  const bool is_small = features[rows] <= 8000 && features[nonzeros] <= 1e5;
  const bool has_low_fill =
      features[nonzeros] <= 1e6 && features[level_work] * features[nonzeros] <= 2e9;
  return features[empty_lines] == 0 && (is_small || has_low_fill);
}

// Lanczos without reorthogonalisation produces spurious copies of converged values.
Spectrum merge_duplicate_maxima(Spectrum spectrum) {
  while (spectrum.size() > 1 && spectrum[1].magnitude > (1 - 1e-8) * spectrum[0].magnitude) {
    spectrum[0].weight += spectrum[1].weight;
    spectrum.erase(spectrum.begin() + 1);
  }
  return spectrum;
}

}  // namespace

void add_exact_spectral_features(const sparse::Matrix& matrix, Features& features) {
  const Index n = matrix.get_row_count();
  const double scale = compute_unit_scale(matrix.get_max_magnitude());
  // The eigenvalues of [0 A'; A 0] are the singular values of A, once with each sign.
  MatrixXd augmented = MatrixXd::Zero(2 * n, 2 * n);
  sparse::for_each_entry(matrix, [&](Index row, Index column, double value) {
    augmented(n + row, column) = augmented(column, n + row) = scale * value;
  });
  const MatrixXd dense = augmented.bottomLeftCorner(n, n);
  const bool is_symmetric_matrix = is_symmetric(features);
  const Spectrum singular_values =
      compute_dense_symmetric_eigenvalues(is_symmetric_matrix ? dense : augmented);
  set_spectral_features(
      summarise_spectra(is_symmetric_matrix ? singular_values : compute_dense_eigenvalues(dense),
                        singular_values),
      scale, features);
}

void add_estimated_spectral_features(const sparse::Matrix& matrix, Features& features) {
  constexpr Index kLanczosIterationCount = 200;
  constexpr Index kArnoldiIterationCount = 40;
  const Index n = matrix.get_row_count();
  const double scale = compute_unit_scale(matrix.get_max_magnitude());
  const auto multiply_scaled = [&](const VectorXd& x, bool transposed) -> VectorXd {
    VectorXd y(n);
    sparse::multiply_vector(matrix, std::span(x.data(), n), std::span(y.data(), n), transposed);
    return scale * y;
  };
  const Operator apply_matrix = [&](const VectorXd& x) { return multiply_scaled(x, false); };
  const Operator apply_gram = [&](const VectorXd& x) {
    return multiply_scaled(multiply_scaled(x, false), true);
  };

  SpectralSummary summary;
  if (is_symmetric(features)) {
    const Spectrum ritz_values =
        merge_duplicate_maxima(run_lanczos(apply_matrix, n, kLanczosIterationCount, 1));
    summary = summarise_spectra(ritz_values, ritz_values);
  } else {
    Spectrum singular_values = run_lanczos(apply_gram, n, kLanczosIterationCount, 1);
    for (SpectralPoint& point : singular_values) point.magnitude = std::sqrt(point.magnitude);
    summary =
        summarise_spectra(run_arnoldi(apply_matrix, n, kArnoldiIterationCount), singular_values);
    // The mean singular value is an upper bound (Weyl's inequality), and is exact for a normal
    // matrix.
    summary.mean_eigenvalue = compute_mean_magnitude(singular_values);
  }
  if (should_factorise(features)) refine_min_values(matrix, scale, summary);
  set_spectral_features(summary, scale, features);
}

}  // namespace solver_advisor::features
