#include "collect/time_limit_policy.hpp"

#include <gtest/gtest.h>

namespace solver_advisor::collect {
namespace {

using dataset::Outcome;

class TimeLimitPolicyTest : public ::testing::Test {
 protected:
  static constexpr double kMatmultSeconds = 1e-4;

  config::CatalogueEntry direct{.solver_class = config::SolverClass::direct};
  config::CatalogueEntry amg{.solver_class = config::SolverClass::amg};
  TimeLimitPolicy policy{{.max_seconds = 100}};
};

TEST_F(TimeLimitPolicyTest, BoundsOnlyIterativeSolversBeforeTheFirstConvergence) {
  EXPECT_EQ(policy.compute_time_limit(direct, kMatmultSeconds), 100);
  EXPECT_DOUBLE_EQ(policy.compute_time_limit(amg, kMatmultSeconds), 3.05);
}

TEST_F(TimeLimitPolicyTest, ScalesTheBestConvergedTime) {
  policy.record_measurement(amg, {.outcome = Outcome::diverged, .seconds = 0.1});
  policy.record_measurement(amg, {.outcome = Outcome::converged, .seconds = 1});
  EXPECT_EQ(policy.get_best_seconds(), 1);
  EXPECT_EQ(policy.compute_time_limit(amg, kMatmultSeconds), 10);
}

TEST_F(TimeLimitPolicyTest, IgnoresGeneratedConfigurationsInTheLimit) {
  policy.record_measurement(
      config::make_custom_entry("grid:cg", "-ksp_type cg -pc_type advisor_grid"),
      {.outcome = Outcome::converged, .seconds = 0.01});
  policy.record_measurement(amg, {.outcome = Outcome::converged, .seconds = 1});
  EXPECT_EQ(policy.get_best_seconds(), 0.01);
  EXPECT_EQ(policy.compute_time_limit(amg, kMatmultSeconds), 10);
}

TEST_F(TimeLimitPolicyTest, ExtendsTheLimitOfASlowClassUntilItsExcessBudgetIsSpent) {
  policy.record_measurement(amg, {.outcome = Outcome::converged, .seconds = 1});
  EXPECT_EQ(policy.compute_time_limit(direct, kMatmultSeconds), 15);
  policy.record_measurement(direct, {.outcome = Outcome::timeout, .seconds = 15});
  EXPECT_EQ(policy.compute_time_limit(direct, kMatmultSeconds), 10);
}

}  // namespace
}  // namespace solver_advisor::collect
