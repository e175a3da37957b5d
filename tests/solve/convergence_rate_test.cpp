#include "solve/convergence_rate.hpp"

#include <cmath>
#include <vector>

#include "support/support.hpp"

namespace solver_advisor::test {
namespace {

std::vector<double> make_history(int iteration_count, double iterations_per_digit) {
  std::vector<double> history(iteration_count + 1);
  for (int iteration = 0; iteration <= iteration_count; ++iteration)
    history[iteration] = std::pow(10.0, -iteration / iterations_per_digit);
  return history;
}

TEST(ConvergenceRate, ExtrapolatesGeometricDecay) {
  EXPECT_NEAR(solve::estimate_remaining_iterations(make_history(99, 49.5), 1e-8), 6 * 49.5, 1e-6);
}

TEST(ConvergenceRate, ExtrapolatesConstantResidualToInfinity) {
  EXPECT_EQ(solve::estimate_remaining_iterations(std::vector(100, 0.5), 1e-8), HUGE_VAL);
}

TEST(ConvergenceRate, DetectsStagnationIfSecondHalfDoesNotHalveResidual) {
  EXPECT_TRUE(solve::is_stagnating(make_history(16, 31)));
  EXPECT_FALSE(solve::is_stagnating(make_history(16, 29)));
}

}  // namespace
}  // namespace solver_advisor::test
