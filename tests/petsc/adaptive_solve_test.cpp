// Tests -ksp_type advisor on hard systems, in sequences and across ranks.

#include <algorithm>
#include <array>
#include <cmath>

#include "base/format.hpp"
#include "config/catalogue.hpp"
#include "grid_problems.hpp"
#include "petsc/ksp_fixture.hpp"
#include "support/comma_locale.hpp"

namespace solver_advisor::test {
namespace {

using solve::Action;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using AdaptiveSolveTest = AdvisorKspFixture;

sparse::Matrix shift_diagonal(const sparse::Matrix& matrix, double shift) {
  return transform_entries(matrix, [&](auto row, auto column, double value) {
    return row == column ? value + shift : value;
  });
}

// Returns a Laplacian whose rows and columns sum to zero.
sparse::Matrix make_neumann_matrix(int side) {
  return transform_entries(make_grid_matrix(side, side), [&](auto row, auto column, double value) {
    const auto count_boundary_faces = [&](auto coordinate) {
      return coordinate == 0 || coordinate == side - 1 ? 1 : 0;
    };
    return row == column
               ? value - count_boundary_faces(row % side) - count_boundary_faces(row / side)
               : value;
  });
}

TEST_F(AdaptiveSolveTest, SwitchesFamilyWhenAnAttemptStagnates) {
  // The advice is for a definite matrix, and the second solve has an indefinite one.
  create_system(shift_diagonal(make_grid_matrix(40, 40), 10));
  expect_solved();
  update_matrix(shift_diagonal(make_grid_matrix(40, 40, 0.1), -1.7));
  expect_solved();
  const std::vector<std::string> setup_ids = get_logged_candidates(Action::set_up);
  ASSERT_GT(setup_ids.size(), 1);
  EXPECT_NE(setup_ids.back(), setup_ids.front());
  EXPECT_LT(get_iteration_count(), 300);
}

TEST_F(AdaptiveSolveTest, FallsBackWithoutOutputWhenASetupFails) {
  const sparse::Matrix matrix = transform_entries(
      make_grid_matrix(12, 12),
      [](auto row, auto column, double value) { return row == column && row > 100 ? 0.3 : value; });
  create_system(matrix, "-advisor_structure definite");
  // Supernodal CHOLMOD fails on an indefinite matrix, and by default prints a warning.
  set_options("-mat_cholmod_factor supernodal -redundant_mat_cholmod_factor supernodal");
  const std::array ids{"cholmod", "redundant-cholmod", "cg-jacobi"};
  replay_decisions({base::format("1 0 set_up {}", ids[std::min(get_world_size(), 3) - 1])});
  ::testing::internal::CaptureStdout();
  ::testing::internal::CaptureStderr();
  solve_system();
  EXPECT_EQ(::testing::internal::GetCapturedStdout() + ::testing::internal::GetCapturedStderr(),
            "");
  EXPECT_LE(compute_relative_residual(), kTolerance);
  EXPECT_GT(get_logged_candidates(Action::set_up).size(), 1);
}

TEST_F(AdaptiveSolveTest, SolvesAccuratelyWithPenaltyRowsOrScaledFields) {
  const sparse::Matrix grid = shift_diagonal(make_grid_matrix(24, 24), 0.1);
  const sparse::Matrix penalty_matrix = transform_entries(
      grid,
      [](auto row, auto column, double value) { return row == column && row < 24 ? 1e30 : value; });
  const sparse::Matrix row_scaled_matrix = transform_entries(
      grid, [](auto row, auto, double value) { return row < 288 ? value : 1e-10 * value; });
  for (const sparse::Matrix& matrix : {penalty_matrix, row_scaled_matrix}) {
    for (const char* options : {"", "-advisor_iterative_only", "-pc_type jacobi"}) {
      create_system(matrix, options);
      expect_solved();
      EXPECT_LT(compute_max_error(), 1e-3) << options;
    }
    // The backend cannot read the row norms of a dense matrix.
    MatHandle dense;
    check_petsc(MatConvert(this->get_matrix(), MATDENSE, MAT_INITIAL_MATRIX, dense.get_address()));
    check_petsc(KSPSetOperators(get_ksp(), dense.get(), dense.get()));
    expect_solved();
    EXPECT_LT(compute_max_error(), 1e-3);
  }
}

TEST_F(AdaptiveSolveTest, SolvesASaddlePointSystemFromADivergentGuessAfterKspSetUp) {
  create_system(bench::make_grid_problem("flow", 2, 4e3, 1).matrix, "-ksp_initial_guess_nonzero");
  check_petsc(KSPSetUp(get_ksp()));
  check_petsc(KSPSetUpOnBlocks(get_ksp()));
  check_petsc(VecSet(get_x(), 1e12));
  expect_solved();
  EXPECT_NE(read_log().back().candidate, "own");
}

TEST_F(AdaptiveSolveTest, RecoversFromANewZeroDiagonalEntryOnOneRank) {
  create_system(make_grid_matrix(12, 12));
  replay_decisions({"1 0 set_up bcgs-ssor", "2 0 refresh bcgs-ssor"});
  expect_solved();
  update_matrix(transform_entries(
      make_grid_matrix(12, 12),
      [](auto row, auto column, double value) { return row == 140 && column == 140 ? 0 : value; }));
  expect_solved();
}

TEST_F(AdaptiveSolveTest, SolvesAtAnyScale) {
  for (const double scale : {1e-200, 1e200}) {
    create_system(make_grid_matrix(12, 12, 0.2, scale), "-ksp_atol 0");
    EXPECT_GT(solve_system(), 0) << scale;
    EXPECT_LT(compute_max_error(), 1e-5) << scale;
  }
}

TEST_F(AdaptiveSolveTest, SolvesEveryKindOfHardSystem) {
  for (const std::string& kind : bench::get_grid_problem_kinds(bench::KindSet::hard)) {
    create_system(bench::make_grid_problem(kind, 2, 4e3, 3).matrix);
    EXPECT_GT(solve_system(), 0) << kind;
    EXPECT_LE(compute_relative_residual(), 1.01 * kTolerance) << kind;
  }
}

TEST_F(AdaptiveSolveTest, StopsAtTheAttainableAccuracy) {
  for (const char* id : {"cg-jacobi", "gmres-boomeramg-hmis", "mumps-lu"}) {
    create_system(make_grid_matrix(20, 20), "-ksp_rtol 1e-30");
    replay_decisions({base::format("1 0 set_up {}", id), "1 1000 done own"});
    EXPECT_EQ(solve_system(), KSP_CONVERGED_HAPPY_BREAKDOWN);
    EXPECT_LT(compute_relative_residual(), 1e-14);
    EXPECT_LT(get_iteration_count(), 250);
    EXPECT_THAT(read_log().back().reason, HasSubstr("rounding"));
    EXPECT_EQ(get_logged_candidates(Action::set_up).size(), 1);
  }
}

TEST_F(AdaptiveSolveTest, ReportsAnInconsistentRightHandSideOfANeumannProblem) {
  for (const bool is_attached : {false, true}) {
    create_system(make_neumann_matrix(20));
    if (is_attached) attach_constant_null_space();
    expect_solved();
    PetscScalar sum = 0;
    check_petsc(VecSum(get_x(), &sum));
    EXPECT_NEAR(sum, 0, 1e-8);
    check_petsc(VecShift(get_b(), 0.01));
    EXPECT_EQ(solve_system() == KSP_DIVERGED_BREAKDOWN, !is_attached);
    EXPECT_THAT(read_log().back().reason,
                HasSubstr(is_attached ? "attached null space" : "does not sum to zero"));
    EXPECT_NEAR(compute_relative_residual() * compute_norm(get_b()), 0.01 * 20, 1e-6);
  }
}

TEST_F(AdaptiveSolveTest, RecoversAfterReportingUnsolvableSystems) {
  const sparse::Matrix grid = make_grid_matrix(10, 10);
  create_system(grid, "-ksp_max_it 300");
  check_petsc(MatSetValue(get_matrix(), 99, 99, std::nan(""), INSERT_VALUES));
  check_petsc(MatAssemblyBegin(get_matrix(), MAT_FINAL_ASSEMBLY));
  check_petsc(MatAssemblyEnd(get_matrix(), MAT_FINAL_ASSEMBLY));
  EXPECT_EQ(solve_system(), KSP_DIVERGED_NANORINF);
  set_entries(get_matrix(), transform_entries(grid, [](auto row, auto, double value) {
                return row == 99 ? 0 : value;
              }));
  EXPECT_LT(solve_system(), 0);
  EXPECT_THAT(capture_view(), HasSubstr("row 99 (counted from 0) is empty"));
  update_matrix(grid);
  expect_solved();
  EXPECT_NE(read_log().back().candidate, "own");
}

TEST_F(AdaptiveSolveTest, SkipsSetupsThatExceedTheMemoryLimit) {
  create_system(make_grid_matrix(30, 30), "-advisor_memory_limit 100");
  EXPECT_EQ(solve_system(), KSP_DIVERGED_PC_FAILED);
  EXPECT_EQ(solve_system(), KSP_DIVERGED_PC_FAILED);
  EXPECT_THAT(get_logged_candidates(Action::set_up), ElementsAre());
  EXPECT_THAT(read_log().back().reason, HasSubstr("memory"));
}

TEST_F(AdaptiveSolveTest, RaisesAnErrorOnAllRanks) {
  create_system(make_grid_matrix(10, 10, 0.5), "-advisor_structure symmetric");
  EXPECT_THAT(capture_petsc_error([&] { solve_system(); }), HasSubstr("declared symmetric"));
  create_system(make_grid_matrix(10, 10));
  replay_decisions({"1 0 set_up nothing"});
  EXPECT_THAT(capture_petsc_error([&] { solve_system(); }), HasSubstr("the log names nothing"));
  create_system(make_grid_matrix(10, 10), "-advisor_log /nowhere/log");
  EXPECT_THAT(capture_petsc_error([&] { solve_system(); }), HasSubstr("cannot write /nowhere/log"));
}

TEST_F(AdaptiveSolveTest, FlagsRankCountsWithoutMeasurements) {
  create_system(make_grid_matrix(30, 30));
  solver_advisor_ranking* ranking = nullptr;
  const char* reason = nullptr;
  int measured_rank_count = 0;
  check_petsc(solver_advisor_petsc_recommend(get_matrix(), nullptr, nullptr, &ranking));
  ASSERT_EQ(solver_advisor_ranking_reason(ranking, 0, &reason), SOLVER_ADVISOR_OK);
  ASSERT_EQ(solver_advisor_ranking_measured_ranks(ranking, &measured_rank_count),
            SOLVER_ADVISOR_OK);
  EXPECT_EQ(measured_rank_count, std::min(get_world_size(), 2));
  EXPECT_EQ(std::string(reason).contains("not measured"), get_world_size() > 2);
  solver_advisor_ranking_destroy(ranking);
  check_petsc(PetscOptionsClear(nullptr));
  check_petsc(solver_advisor_petsc_configure(get_ksp(), get_matrix(), nullptr));
  expect_solved();
}

class SequenceTest : public AdvisorKspFixture {
 protected:
  // Solves with a diagonal shift that grows by `rate` per step, and returns the log without
  // reasons.
  std::vector<std::string> solve_sequence(int step_count, double rate) {
    for (int step = 0; step < step_count; ++step) {
      update_matrix(shift_diagonal(make_grid_matrix(24, 24), rate * step));
      expect_solved();
    }
    std::vector<std::string> lines;
    for (const solve::LogEntry& entry : read_log())
      lines.push_back(base::format("{} {} {} {}", entry.solve, entry.iteration,
                                   solve::to_string(entry.action), entry.candidate));
    return lines;
  }

  [[nodiscard]] std::size_t count_setups() const {
    return get_logged_candidates(Action::set_up).size() +
           get_logged_candidates(Action::refresh).size();
  }
};

TEST_F(SequenceTest, ReusesAFactorisationUntilRefactorisingIsFaster) {
  std::string excluded_ids;
  for (const config::CatalogueEntry& candidate : config::get_built_in_catalogue())
    excluded_ids += candidate.id == "mumps-ldlt" ? "" : candidate.id + ",";
  const auto create_direct_system = [&](const std::string& options) {
    create_system(make_grid_matrix(24, 24), options + " -advisor_exclude " + excluded_ids);
  };
  create_direct_system("");
  solve_sequence(12, 1e-9);
  EXPECT_EQ(count_setups(), 1);
  create_direct_system("");
  solve_sequence(12, 1);
  EXPECT_GT(count_setups(), 2);
  EXPECT_EQ(get_logged_candidates(Action::set_up).size(), 1);
  create_direct_system("-advisor_reuse 0");
  solve_sequence(12, 1e-9);
  EXPECT_EQ(count_setups(), 12);
  create_direct_system("-ksp_reuse_preconditioner");
  solve_sequence(4, 1);
  EXPECT_EQ(count_setups(), 1);
}

TEST_F(SequenceTest, MakesDeterministicDecisionsWithoutAdvisorLearn) {
  const int step_count = get_world_size() > 2 ? 10 : 80;
  create_system(make_grid_matrix(24, 24));
  const std::vector<std::string> expected = solve_sequence(step_count, 1e-3);
  create_system(make_grid_matrix(24, 24));
  EXPECT_EQ(solve_sequence(step_count, 1e-3), expected);
}

TEST_F(SequenceTest, ReplaysTheDecisionsOfALearningRun) {
  const int step_count = get_world_size() > 2 ? 10 : 80;
  for (const std::string options : {"-advisor_guess 0", "-advisor_guess 1"}) {
    create_system(make_grid_matrix(24, 24), options + " -advisor_learn");
    const std::vector<std::string> expected = solve_sequence(step_count, 1e-3);
    const double expected_error = compute_max_error();
    create_system(make_grid_matrix(24, 24), options);
    replay_decisions(expected);
    EXPECT_EQ(solve_sequence(step_count, 1e-3), expected);
    EXPECT_EQ(compute_max_error(), expected_error);
  }
}

TEST_F(SequenceTest, RunsATrialOnlyWithAdvisorLearn) {
  if (get_world_size() > 1) GTEST_SKIP() << "oversubscribed ranks distort the measured times";
  // A trial needs an untried candidate whose estimate is near the measured time of the
  // current one. Whether one exists depends on the machine, so the test tries several systems.
  const auto runs_trial = [&](int side, const std::string& options) {
    constexpr int kSolveCount = 600;
    create_system(make_grid_matrix(side, side), options);
    for (int index = 0; index < kSolveCount; ++index) expect_solved();
    return std::ranges::any_of(read_log(), [](const solve::LogEntry& entry) {
      return entry.action == Action::set_up && entry.reason.contains("trial");
    });
  };
  for (const int side : {24, 16, 32, 12, 40, 20, 28, 48}) {
    for (const std::string options : {"-advisor_iterative_only", ""}) {
      if (!runs_trial(side, options + " -advisor_learn")) continue;
      EXPECT_FALSE(runs_trial(side, options));
      return;
    }
  }
  FAIL() << "-advisor_learn ran no trial";
}

TEST_F(SequenceTest, RunsAVariantOnAllRanks) {
  const std::string base_id = get_world_size() > 1 ? "cg-bjacobi-icc0" : "cg-icc0";
  const auto count_iterations = [&](const std::string& id) {
    create_system(make_grid_matrix(24, 24));
    replay_decisions({"1 0 set_up " + id});
    expect_solved();
    PetscInt iteration_count = 0;
    check_petsc(KSPGetIterationNumber(get_ksp(), &iteration_count));
    return iteration_count;
  };
  EXPECT_LT(count_iterations(base_id + ":fill=3"), count_iterations(base_id));
}

TEST_F(SequenceTest, RejectsATrialFractionAboveOne) {
  create_system(make_grid_matrix(8, 8), "-advisor_learn -advisor_trial_fraction 5");
  check_petsc(PetscPushErrorHandler(PetscReturnErrorHandler, nullptr));
  EXPECT_NE(KSPSolve(get_ksp(), get_b(), get_x()), 0);
  check_petsc(PetscPopErrorHandler());
  EXPECT_THAT(solver_advisor_last_error(), ::testing::HasSubstr("from 0 to 1, but is 5"));
}

TEST_F(SequenceTest, SwitchesToAFactorisationThatManySolvesAmortise) {
  if (get_world_size() > 1) GTEST_SKIP() << "the fastest method depends on the rank count";
  create_system(make_grid_matrix(130, 130), "-advisor_exclude grid:cg,grid:fbcgs");
  for (int step = 0; step < 20; ++step) expect_solved();
  EXPECT_GT(read_log()[1].iteration, 1);
  EXPECT_EQ(get_iteration_count(), 1);
}

TEST_F(AdaptiveSolveTest, ParsesCandidateOptionsInADecimalCommaLocale) {
  create_system(make_grid_matrix(30, 30));
  replay_decisions({"1 0 set_up cg-gamg-sor"});
  const ScopedCommaLocale comma_locale;
  expect_solved();
  EXPECT_THAT(get_logged_candidates(Action::done), ElementsAre("cg-gamg-sor"));
}

}  // namespace
}  // namespace solver_advisor::test
