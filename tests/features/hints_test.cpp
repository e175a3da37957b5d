#include "features/hints.hpp"

#include <cmath>

#include "support/support.hpp"

namespace solver_advisor::features {
namespace {

using ::testing::HasSubstr;

TEST(Hints, DetermineDomainFeatures) {
  using enum Feature;
  Features features;
  features[rows] = 3000;
  Hints hints;
  hints.set_value("components", 3);
  hints.set_value("dimensions", 3);
  hints.set_value("min_mesh_size", 0.01);
  hints.add_domain_features(features);
  EXPECT_EQ(features[nodes], 1000);
  EXPECT_NEAR(features[sqrt_condition_from_nodes], 10, 1e-11);
  EXPECT_DOUBLE_EQ(features[sqrt_condition_from_min_size], 100);
  EXPECT_TRUE(std::isnan(features[order]));
}

TEST(Hints, RejectUnknownName) {
  EXPECT_THAT(test::get_error_message([] { Hints().set_value("dimension", 2); }),
              HasSubstr("The hints are dimensions,"));
}

TEST(Hints, RejectFractionalDimension) {
  EXPECT_THAT(test::get_error_message([] { Hints().set_value("dimensions", 2.5); }),
              HasSubstr("is 2.5, but must be an integer of at least 1"));
}

}  // namespace
}  // namespace solver_advisor::features
