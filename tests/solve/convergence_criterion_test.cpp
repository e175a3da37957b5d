#include "solve/convergence_criterion.hpp"

#include "support/support.hpp"

namespace solver_advisor::test {
namespace {

using solve::ConvergenceCriterion;

constexpr solve::Norms kUnitNorms{1, 1};

TEST(ConvergenceCriterion, UsesLargerOfRelativeAndAbsoluteTolerance) {
  EXPECT_DOUBLE_EQ(ConvergenceCriterion({10, 1}, 1e-8, 1e-9, false).get_target(), 1e-7);
  EXPECT_DOUBLE_EQ(ConvergenceCriterion({10, 1}, 1e-8, 1e-6, false).get_target(), 1e-6);
}

TEST(ConvergenceCriterion, AllowsSixTimesToleranceForWellScaledSystem) {
  const ConvergenceCriterion criterion(kUnitNorms, 1e-8, 0, /*is_badly_scaled=*/false);
  EXPECT_TRUE(criterion.meets_scaled_target({1e-8, 5.9e-8}));
  EXPECT_FALSE(criterion.meets_scaled_target({1e-8, 6.1e-8}));
}

TEST(ConvergenceCriterion, RequiresOneFifthOfToleranceForBadlyScaledSystem) {
  const ConvergenceCriterion criterion(kUnitNorms, 1e-8, 0, /*is_badly_scaled=*/true);
  EXPECT_TRUE(criterion.meets_scaled_target({1e-8, 1.9e-9}));
  EXPECT_FALSE(criterion.meets_scaled_target({1e-8, 2.1e-9}));
}

TEST(ConvergenceCriterion, AppliesMinimumFactorIfScaledResidualDominates) {
  const ConvergenceCriterion criterion(kUnitNorms, 32e-8, 0, /*is_badly_scaled=*/false);
  EXPECT_TRUE(criterion.meets_scaled_target({1e-14, 0.9e-8}));
  EXPECT_FALSE(criterion.meets_scaled_target({1e-14, 1.1e-8}));
}

TEST(ConvergenceCriterion, AppliesCustomFactor) {
  const ConvergenceCriterion criterion(kUnitNorms, 1e-8, 0, false, {.well_scaled = 2});
  EXPECT_TRUE(criterion.meets_scaled_target({1e-8, 1.9e-8}));
  EXPECT_FALSE(criterion.meets_scaled_target({1e-8, 2.1e-8}));
}

TEST(ConvergenceCriterion, AcceptsSquareRootOfToleranceAtRoundingLevel) {
  ConvergenceCriterion criterion(kUnitNorms, 1e-8, 0, /*is_badly_scaled=*/false);
  EXPECT_FALSE(criterion.meets_relaxed_scaled_target({1e-8, 0.9e-4}));
  criterion.set_rounding({1e-16, 1e-5});
  EXPECT_TRUE(criterion.meets_relaxed_scaled_target({1e-8, 0.9e-4}));
  EXPECT_FALSE(criterion.meets_relaxed_scaled_target({1e-8, 1.1e-4}));
}

}  // namespace
}  // namespace solver_advisor::test
