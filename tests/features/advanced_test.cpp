#include <cmath>
#include <numbers>

#include "features/extract.hpp"
#include "features/stages.hpp"
#include "support/support.hpp"

namespace solver_advisor::features {
namespace {

using enum Feature;

Features extract_with_stage(void (*add_stage_features)(const sparse::Matrix&, Features&),
                            const sparse::Matrix& matrix) {
  Features features = extract_features(matrix, Stage::graph);
  add_stage_features(matrix, features);
  return features;
}

TEST(ExactSpectralFeatures, MatchAKnownSpectrum) {
  // The eigenvalues are 100, -30i, 30i and 1. The matrix is normal, so their magnitudes are its
  // singular values.
  const Features features = extract_features(
      test::to_sparse({{100, 0, 0, 0}, {0, 0, 30, 0}, {0, -30, 0, 0}, {0, 0, 0, 1}}),
      Stage::advanced);
  EXPECT_NEAR(features[spectral_radius], 100, 1e-10);
  EXPECT_NEAR(features[second_eigenvalue], 30, 1e-10);
  EXPECT_NEAR(features[min_eigenvalue], 1, 1e-10);
  EXPECT_NEAR(features[sqrt_eigenvalue_ratio], std::sqrt(100.0 / 30), 1e-10);
  EXPECT_NEAR(features[sqrt_peak], std::sqrt(100.0 / 61), 1e-10);
  EXPECT_NEAR(features[sqrt_condition], 10, 1e-10);
  EXPECT_NEAR(features[top_singular_share], 0.25, 1e-10);
  EXPECT_NEAR(features[middle_singular_share], 0.5, 1e-10);
  EXPECT_NEAR(features[bottom_singular_share], 0.25, 1e-10);
}

TEST(ExactSpectralFeatures, DistinguishEigenvaluesFromSingularValues) {
  const Features features = extract_features(test::to_sparse({{1, 1}, {0, 1}}), Stage::advanced);
  EXPECT_NEAR(features[spectral_radius], 1, 1e-7);
  EXPECT_NEAR(features[sqrt_condition], std::numbers::phi, 1e-10);
}

TEST(ExactSpectralFeatures, SkipTheZeroEigenvalue) {
  const Features features =
      extract_features(test::to_sparse({{1, -1, 0}, {-1, 2, -1}, {0, -1, 1}}), Stage::advanced);
  EXPECT_NEAR(features[min_eigenvalue], 1, 1e-10);
  EXPECT_GT(features[sqrt_condition], 1e7);
}

TEST(EstimatedSpectralFeatures, AgreeWithTheExactValues) {
  for (const auto& [convection, scale] :
       {std::pair(0.0, 1.0), {0.0, -1e200}, {0.2, 1.0}, {0.1, 1e-200}}) {
    const sparse::Matrix matrix = test::make_grid_matrix(14, 21, convection, scale);
    const Features exact = extract_with_stage(add_exact_spectral_features, matrix);
    const Features estimated = extract_with_stage(add_estimated_spectral_features, matrix);
    for (const Feature feature : {spectral_radius, second_eigenvalue, min_eigenvalue,
                                  sqrt_eigenvalue_ratio, sqrt_condition}) {
      EXPECT_NEAR(estimated[feature] / exact[feature], 1, 0.01) << get_definition(feature).name;
    }
    EXPECT_NEAR(estimated[sqrt_peak] / exact[sqrt_peak], 1, 0.05);
    for (const Feature feature :
         {top_singular_share, middle_singular_share, bottom_singular_share}) {
      EXPECT_NEAR(estimated[feature], exact[feature], 0.06) << get_definition(feature).name;
    }
  }
}

TEST(EstimatedSpectralFeatures, MatchAnalyticEigenvaluesOfALargeGrid) {
  const Features features = extract_features(test::make_grid_matrix(80, 70), Stage::advanced);
  const double spectral_half_width =
      2 * std::cos(std::numbers::pi / 81) + 2 * std::cos(std::numbers::pi / 71);
  EXPECT_NEAR(features[spectral_radius], 4 + spectral_half_width, 1e-3);
  EXPECT_NEAR(features[min_eigenvalue], 4 - spectral_half_width, 1e-9);
}

}  // namespace
}  // namespace solver_advisor::features
