#include "cli/command.hpp"
#include "support/model_problems.hpp"

namespace solver_advisor::test {
namespace {

using SolveCommand = Shell;

TEST_F(SolveCommand, WritesTheSolution) {
  save_matrix("a", to_sparse({{0, 2}, {4, 1}}));
  io::write_file(get_path("b"), io::to_matrix_market(std::vector<double>{6, 7}));
  EXPECT_EQ(read_json("solver-advisor solve a --rhs b --out x --json")["converged"], true);
  EXPECT_THAT(io::read_vector(get_path("x")),
              ::testing::Pointwise(::testing::DoubleNear(1e-7), {1, 3}));
}

TEST_F(SolveCommand, SolvesTheInteriorRowsOfAPenalisedSystem) {
  // The matrix is well conditioned apart from row 0, so the first choice is iterative. The solution
  // is x = 1.
  constexpr int kRowCount = 3000;
  std::vector<sparse::Triplet> entries;
  std::vector<double> b;
  for (int row = 0; row < kRowCount; ++row) {
    entries.push_back({row, row, row == 0 ? 1e30 : 9});
    for (const int offset : {1, 37, 1013, kRowCount - 1, kRowCount - 37, kRowCount - 1013})
      entries.push_back({row, (row + offset) % kRowCount, -1});
    b.push_back(row == 0 ? 1e30 : 3);
  }
  save_matrix("a", sparse::assemble_matrix(kRowCount, kRowCount, entries));
  io::write_file(get_path("b"), io::to_matrix_market(b));
  expect_exit(0, "solver-advisor solve a --rhs b --out x");
  EXPECT_THAT(io::read_vector(get_path("x")), ::testing::Each(::testing::DoubleNear(1, 1e-3)));
}

TEST_F(SolveCommand, ExplainsAnInconsistentNeumannRightHandSide) {
  save_matrix("a", to_sparse({{1, -1, 0}, {-1, 2, -1}, {0, -1, 1}}));
  io::write_file(get_path("b"), "1\n2\n3\n");
  expect_exit(1, "solver-advisor solve a --rhs b", "Subtract the right-hand side's mean");
}

TEST_F(SolveCommand, ReportsAnInconsistentSystemAsNotConverged) {
  save_matrix("a", to_sparse({{1, 1}, {1, 1}}));
  io::write_file(get_path("b"), "1\n2\n");
  const CommandResult result = run_command("solver-advisor solve a --rhs b --out x --json");
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_EQ(result.parse_json()["converged"], false);
  EXPECT_THAT(result.standard_error, ::testing::HasSubstr("singular"));
  EXPECT_FALSE(std::filesystem::exists(get_path("x")));
}

// Two grids of different sizes are no single grid, so the solve outlasts the supervisor's checks.
sparse::Matrix make_slow_matrix() {
  return assemble_grids({{.side_length = 600}, {.side_length = 361}});
}

TEST_F(SolveCommand, PrintsOptionsThatPinGeometricMultigrid) {
  save_matrix("a", make_grid_matrix(130, 120));
  EXPECT_THAT(read_output("solver-advisor solve a"),
              ::testing::HasSubstr("-ksp_type advisor -advisor_config \" -ksp_type cg"));
}

TEST_F(SolveCommand, RestartsWithoutACandidateThatCrashes) {
  save_matrix("a", make_slow_matrix());
  const nlohmann::json attempts = read_json(
      "mkdir t; TMPDIR=$PWD/t solver-advisor solve a --json & "
      "until grep -qs set_up t/*/log; do sleep 0.01; done; "
      "kill -SEGV $(cat /proc/$!/task/*/children); wait $!")["attempts"];
  ASSERT_GE(attempts.size(), 2);
  EXPECT_NE(attempts.back()["id"], attempts.front()["id"]);
}

TEST_F(SolveCommand, FailsIfEveryCandidateExceedsTheTimeLimit) {
  save_matrix("a", make_slow_matrix());
  expect_exit(1, "solver-advisor solve a --packages '' --iterative-only --time-limit 0.001",
              "timeout");
}

}  // namespace
}  // namespace solver_advisor::test
