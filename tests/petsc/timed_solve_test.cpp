#include "petsc/timed_solve.hpp"

#include <solver_advisor/petsc.h>

#include <cmath>
#include <memory>

#include "support/support.hpp"

namespace solver_advisor::worker {
namespace {

using dataset::Outcome;
using ::testing::HasSubstr;

constexpr collect::SolveRequest kRequest{.rtol = 1e-8, .time_limit_seconds = 100};
constexpr const char* kJacobi = "-ksp_type cg -ksp_norm_type unpreconditioned -pc_type jacobi";
constexpr const char* kLu = "-ksp_type richardson -ksp_norm_type unpreconditioned -pc_type lu";

std::unique_ptr<TimedSolve> run_timed_solve(const sparse::Matrix& matrix,
                                            const std::string& options,
                                            const collect::SolveRequest& request = kRequest,
                                            const sparse::SystemAttachments& attachments = {}) {
  const std::vector<double> b(matrix.get_row_count(), 1);
  return std::make_unique<TimedSolve>(matrix.get_csr_view(), std::span<const std::int32_t>(),
                                      request, options, b, attachments);
}

TEST(TimedSolveTest, RecordsTheTimesAndHistoryOfAnIterativeSolve) {
  for (const char* options : {kJacobi, ""}) {
    const auto solve = run_timed_solve(test::make_grid_matrix(30, 30), options);
    const collect::SolveReport& report = solve->get_report();
    EXPECT_EQ(report.outcome, Outcome::converged) << options;
    EXPECT_GT(report.setup_seconds, 0);
    EXPECT_GT(report.seconds, report.setup_seconds);
    EXPECT_EQ(solve->get_history().size(), report.iteration_count + 1);
    EXPECT_EQ(solve->get_history().front(), 1);
    EXPECT_LE(solve->get_history().back(), kRequest.rtol);
  }
}

TEST(TimedSolveTest, RecordsOneIterationAndTheFactorSizeOfADirectSolve) {
  const auto solve = run_timed_solve(test::to_sparse({{2, 1}, {1, 3}}), kLu);
  EXPECT_EQ(solve->get_report().iteration_count, 1);
  EXPECT_EQ(solve->get_report().factor_nonzero_count, 4);
  EXPECT_THAT(solve->get_solution()[0], ::testing::DoubleNear(0.4, 1e-15));
}

TEST(TimedSolveTest, ExtendsTheHistory) {
  const auto solve = run_timed_solve(test::make_grid_matrix(30, 30), kJacobi);
  const std::size_t initial_length = solve->get_history().size();
  solve->extend_history();
  EXPECT_GT(solve->get_history().size(), initial_length);
}

TEST(TimedSolveTest, MeasuresTheNumericSetupWithoutChangingTheHistory) {
  for (const char* options : {kJacobi, kLu, ""}) {
    const auto solve = run_timed_solve(test::make_grid_matrix(30, 30), options);
    const std::vector<double> expected_history = solve->get_history();
    EXPECT_GT(solve->measure_numeric_setup_seconds(), 0) << options;
    EXPECT_EQ(solve->get_history(), expected_history) << options;
  }
}

TEST(TimedSolveTest, StopsAtTheTimeLimit) {
  const auto solve = run_timed_solve(test::make_grid_matrix(30, 30), kJacobi,
                                     {.rtol = 1e-8, .time_limit_seconds = 0});
  EXPECT_EQ(solve->get_report().outcome, Outcome::timeout);
  EXPECT_EQ(solve->get_report().iteration_count, 1);
}

TEST(TimedSolveTest, ReportsAZeroPivotWithoutFallingBack) {
  const auto solve = run_timed_solve(test::to_sparse({{1, 1, 0}, {1, 1, 1}, {0, 1, 1}}),
                                     "-ksp_type gmres -ksp_pc_side right -pc_type ilu");
  EXPECT_EQ(solve->get_report().outcome, Outcome::diverged);
  EXPECT_EQ(solve->get_reason(), "DIVERGED_PC_FAILED");
}

TEST(TimedSolveTest, ReportsTheMessageOfASetupError) {
  const auto solve = run_timed_solve(test::make_grid_matrix(4, 4), "-ksp_type cg -pc_type absent");
  EXPECT_EQ(solve->get_report().outcome, Outcome::error);
  EXPECT_THAT(solve->get_reason(), HasSubstr("Unable to find"));
}

// The split matches the two diagonal blocks, so block Jacobi with LU is exact.
TEST(TimedSolveTest, PassesTheFieldsToAFieldSplit) {
  const auto solve = run_timed_solve(
      test::to_sparse({{4, 0, 1, 0}, {0, 2, 0, 1}, {1, 0, 5, 0}, {0, 1, 0, 3}}),
      "-ksp_type gmres -pc_type fieldsplit -pc_fieldsplit_type additive -fieldsplit_0_pc_type lu "
      "-fieldsplit_1_pc_type lu",
      kRequest, {.fields = {0, 1, 0, 1}});
  EXPECT_EQ(solve->get_report().outcome, Outcome::converged);
  EXPECT_EQ(solve->get_report().iteration_count, 1);
}

}  // namespace
}  // namespace solver_advisor::worker
