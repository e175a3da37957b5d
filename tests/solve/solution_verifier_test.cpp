#include "solve/solution_verifier.hpp"

#include <array>

#include "support/support.hpp"

namespace solver_advisor::test {
namespace {

// The first row is a penalty row that dominates the norm of b. The solution is (1, 1, 1).
class SolutionVerifierTest : public ::testing::Test {
 protected:
  bool verify_solution(const std::array<double, 3>& x) {
    return verifier_.verify_solution(std::array{1e12, 1.0, 1.0}, x, 1e-8);
  }

  sparse::Matrix matrix_ = to_sparse({{1e12, 0, 0}, {0, 2, -1}, {0, -1, 2}});
  solve::SolutionVerifier verifier_{matrix_};
};

TEST_F(SolutionVerifierTest, AcceptsExactSolution) { EXPECT_TRUE(verify_solution({1, 1, 1})); }

TEST_F(SolutionVerifierTest, RejectsLargeUnscaledResidual) {
  EXPECT_FALSE(verify_solution({0, 1, 1}));
  EXPECT_FALSE(verifier_.needs_scaled_correction());
}

TEST_F(SolutionVerifierTest, RejectsSolutionOfPenaltyRowAlone) {
  EXPECT_FALSE(verify_solution({1, 0, 0}));
  ASSERT_TRUE(verifier_.needs_scaled_correction());
  EXPECT_THAT(verifier_.make_scaled_correction_system().b, ::testing::ElementsAre(0, 1, 1));
}

}  // namespace
}  // namespace solver_advisor::test
