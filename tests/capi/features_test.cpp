#include <cmath>

#include "test_helpers.hpp"

namespace solver_advisor::test {
namespace {

TEST(FeaturesApi, BasicLevelHas20Features) {
  EXPECT_EQ(compute_features(make_view(make_test_matrix()), SOLVER_ADVISOR_FEATURES_BASIC).size(),
            20);
}

TEST(FeaturesApi, AdvancedLevelIncludesSpectralAndHintFeatures) {
  const auto features =
      compute_features(make_view(make_test_matrix()), SOLVER_ADVISOR_FEATURES_ADVANCED,
                       Request().hint("dimensions", 2));
  EXPECT_NEAR(features.at("spectral_radius"), 7.97, 0.01);
  EXPECT_NEAR(features.at("sqrt_condition_from_nodes"), std::sqrt(600), 1e-9);
}

TEST(FeaturesApi, RejectsInvalidLevel) {
  EXPECT_THAT(get_api_error(SOLVER_ADVISOR_INVALID_ARGUMENT,
                            [] { return compute_features(make_view(make_test_matrix()), 3); }),
              ::testing::HasSubstr("`level` is 3"));
}

}  // namespace
}  // namespace solver_advisor::test
