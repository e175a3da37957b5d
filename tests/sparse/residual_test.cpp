#include "sparse/residual.hpp"

#include <algorithm>
#include <cmath>

#include "support/support.hpp"

namespace solver_advisor::sparse {
namespace {

TEST(RowNorms, SumMagnitudes) {
  EXPECT_EQ(compute_row_norms(test::to_sparse({{1, -2}, {0, -4}})), (std::vector{3.0, 4.0}));
}

TEST(ResidualEvaluator, RowScalingRemovesWeightOfPenaltyRow) {
  const Matrix matrix = test::to_sparse({{1e30, 0}, {0, 1}});
  const Residuals residuals =
      ResidualEvaluator(matrix).compute_residuals(std::vector{1.0, 0.0}, std::vector{1e30, 1.0});
  EXPECT_DOUBLE_EQ(residuals.unscaled, 1e-30);
  EXPECT_DOUBLE_EQ(residuals.row_scaled, std::sqrt(0.5));
}

TEST(ResidualEvaluator, ReturnsInfinityForNanSolution) {
  const Matrix matrix = test::to_sparse({{1, 0}, {0, 1}});
  const Residuals residuals = ResidualEvaluator(matrix).compute_residuals(
      std::vector<double>{NAN, 1}, std::vector{1.0, 1.0});
  EXPECT_EQ(residuals.unscaled, HUGE_VAL);
}

TEST(ResidualEvaluator, DrawsRightHandSidesUpToTheInfinityNorm) {
  const Matrix matrix = test::make_grid_matrix(30, 30);
  const std::vector<double> b = ResidualEvaluator(matrix).make_random_rhs(1);
  EXPECT_NEAR(std::ranges::max(b), 7.95, 0.05);
  EXPECT_NEAR(std::ranges::min(b), 0.05, 0.05);
  EXPECT_NE(b, ResidualEvaluator(matrix).make_random_rhs(2));
}

}  // namespace
}  // namespace solver_advisor::sparse
