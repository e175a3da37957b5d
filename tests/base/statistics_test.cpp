#include "base/statistics.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace solver_advisor::base {
namespace {

TEST(Statistics, InterpolatesQuantilesOfUnsortedValues) {
  const std::vector<double> values{40, 10, 30, 20};
  EXPECT_EQ(compute_quantile(values, 0), 10);
  EXPECT_EQ(compute_quantile(values, 0.25), 17.5);
  EXPECT_EQ(compute_median(values), 25);
  EXPECT_EQ(compute_quantile(values, 1), 40);
}

TEST(Statistics, ReturnsNanForEmptyInput) {
  EXPECT_TRUE(std::isnan(compute_median({})));
  EXPECT_TRUE(std::isnan(compute_mean({})));
}

}  // namespace
}  // namespace solver_advisor::base
