#include "dataset/history.hpp"

#include <cmath>

#include "support/support.hpp"

namespace solver_advisor::dataset {
namespace {

using ::testing::DoubleEq;
using ::testing::ElementsAre;
using ::testing::FieldsAre;

TEST(History, SamplesPowersOfTwoDecadesAndLastIteration) {
  std::vector<double> residuals(100);
  for (int iteration = 0; iteration < 100; ++iteration)
    residuals[iteration] = std::pow(10.0, -iteration / 49.5);
  EXPECT_EQ(format_history(residuals),
            "1@-0.02 2@-0.04 4@-0.08 8@-0.16 16@-0.32 32@-0.65 50@-1.01 64@-1.29 99@-2.00");
}

TEST(History, ConvertsIterationsToElapsedTime) {
  const Measurement row{.setup_seconds = 3,
                        .iteration_seconds = 0.5,
                        .iterations = 4,
                        .history = "1@-1.00 4@-2.00 8@-3.00"};
  EXPECT_THAT(compute_convergence_curve(row),
              ElementsAre(FieldsAre(0, 1), FieldsAre(3, 1), FieldsAre(3.5, DoubleEq(0.1)),
                          FieldsAre(5, DoubleEq(0.01))));
}

}  // namespace
}  // namespace solver_advisor::dataset
