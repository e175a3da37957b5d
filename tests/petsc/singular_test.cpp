// Tests -ksp_type advisor on singular systems.

#include "base/format.hpp"
#include "petsc/ksp_fixture.hpp"
#include "support/model_problems.hpp"

namespace solver_advisor::test {
namespace {

using solve::Action;
using ::testing::HasSubstr;
using SingularSystemTest = AdvisorKspFixture;

constexpr GridOptions kNeumann{.boundary = Boundary::neumann};

TEST_F(SingularSystemTest, ReportsTheRowsOfAnInconsistentDisconnectedBlock) {
  for (const char* options : {"", "-advisor_iterative_only", "-pc_type jacobi"}) {
    create_system(
        assemble_grids(
            {{.side_length = 10}, kNeumann, {.side_length = 4, .boundary = Boundary::neumann}}),
        options);
    expect_solved();
    std::vector<double> b_values(516);
    std::fill_n(b_values.begin(), 500, 1);
    set_values(get_b(), b_values);
    EXPECT_EQ(solve_system(), KSP_DIVERGED_BREAKDOWN) << options;
    EXPECT_THAT(read_log().back().reason, HasSubstr("400 rows from row 100 to row 499")) << options;
    // The residual is the mean of b on the Neumann block.
    EXPECT_NEAR(compute_relative_residual() * compute_norm(get_b()), 20, 1e-5) << options;
    EXPECT_LT(get_iteration_count(), 200) << options;
  }
}

TEST_F(SingularSystemTest, DetectsAnInconsistentBlockDespitePenaltyRows) {
  for (const double convection : {0.0, 0.5}) {
    GridOptions neumann_grid = kNeumann;
    neumann_grid.convection = convection;
    create_system(assemble_grids({{.boundary = Boundary::penalty}, neumann_grid}));
    check_petsc(VecShift(get_b(), 0.01));
    EXPECT_EQ(solve_system(), KSP_DIVERGED_BREAKDOWN) << convection;
    EXPECT_THAT(read_log().back().reason, HasSubstr("400 rows from row 400 to row 799"))
        << convection;
    EXPECT_LT(compute_norm(get_x(), NORM_INFINITY), 100) << convection;
  }
}

TEST_F(SingularSystemTest, RemovesAnAttachedNullSpaceDespiteBadRowScaling) {
  create_system(transform_entries(assemble_grids({kNeumann}), [](auto row, auto, double value) {
    return row < 200 ? 1e9 * value : value;
  }));
  attach_constant_null_space();
  check_petsc(VecShift(get_b(), 1e-3));
  EXPECT_GT(solve_system(), 0);
  EXPECT_LT(get_iteration_count(), 300);
  EXPECT_LT(compute_norm(get_x(), NORM_INFINITY), 2);
}

TEST_F(SingularSystemTest, RecognisesRowSumsThatVanishOnlyToFourteenDigits) {
  GridOptions grid = kNeumann;
  grid.coefficient = 1.0 / 3;
  create_system(transform_entries(assemble_grids({grid}), [](auto, auto, double value) {
    return base::parse_number<double>(base::format("{:.14g}", value)).value();
  }));
  check_petsc(VecShift(get_b(), 0.01));
  EXPECT_EQ(solve_system(), KSP_DIVERGED_BREAKDOWN);
  EXPECT_THAT(read_log().back().reason, HasSubstr("does not sum to zero"));
  EXPECT_NEAR(compute_relative_residual() * compute_norm(get_b()), 0.01 * 20, 1e-6);
}

TEST_F(SingularSystemTest, LimitsTheSetupCountOnAnUnconstrainedTruss) {
  for (const double load : {1.0, 1e-5}) {
    create_system(assemble_free_truss(24));
    expect_solved();
    create_system(assemble_free_truss(24));
    std::vector<double> gravity(2UL * 24 * 24);
    for (std::size_t row = 1; row < gravity.size(); row += 2) gravity[row] = -load;
    set_values(get_x(), gravity);
    check_petsc(VecAXPY(get_b(), 1, get_x()));
    EXPECT_EQ(solve_system(), KSP_DIVERGED_BREAKDOWN) << load;
    EXPECT_THAT(read_log().back().reason, HasSubstr("without supports")) << load;
    // The set-ups are at most a speculative iteration, a failed Cholesky factorisation and a
    // successful one.
    EXPECT_LE(get_logged_candidates(Action::set_up).size(), 3) << load;
  }
}

TEST_F(SingularSystemTest, DetectsAnUnconstrainedTrussWithoutAFactorisation) {
  create_system(assemble_free_truss(24), "-pc_type jacobi");
  expect_solved();
  const PetscInt consistent_count = get_iteration_count();
  std::vector<double> shear(2UL * 24 * 24);
  for (std::size_t row = 0; row < shear.size(); ++row) shear[row] = row % 2 == 0 ? 1 : -1;
  set_values(get_b(), shear);
  EXPECT_EQ(solve_system(), KSP_DIVERGED_BREAKDOWN);
  EXPECT_THAT(read_log().back().reason, HasSubstr("without supports"));
  EXPECT_LT(get_iteration_count(), 3 * consistent_count);
}

TEST_F(SingularSystemTest, ReturnsTheLeastSquaresSolutionWithAnAttachedNullSpace) {
  create_system(assemble_grids({kNeumann}));
  attach_constant_null_space();
  check_petsc(VecShift(get_b(), 1000));
  EXPECT_GT(solve_system(), 0);
  EXPECT_NE(get_reason(), KSP_CONVERGED_RTOL);
  PetscScalar sum = 0;
  check_petsc(VecSum(get_exact_solution(), &sum));
  check_petsc(VecShift(get_x(), sum / 400));
  EXPECT_LT(compute_max_error(), 1e-6);
}

TEST_F(SingularSystemTest, DoesNotFalselyConvergeWithAnInvalidNullSpace) {
  create_system(assemble_grids({{}}), "-ksp_max_it 300");
  attach_constant_null_space();
  EXPECT_TRUE(solve_system() < 0 || compute_max_error() < 1e-6);
}

TEST_F(SingularSystemTest, TerminatesIncompleteCholeskyOnAZeroPivot) {
  GridOptions grid = kNeumann;
  grid.coefficient = 300;
  GridOptions two_node_grid = grid;
  two_node_grid.side_length = 2;
  two_node_grid.dimension = 1;
  create_system(assemble_grids({grid, two_node_grid}));
  replay_decisions({get_world_size() == 1 ? "1 0 set_up cg-icc0" : "1 0 set_up cg-bjacobi-icc0"});
  expect_solved();
}

TEST_F(SingularSystemTest, SolvesWithBoomerAmgWhenTheCoarseMatrixIsZero) {
  create_system(
      assemble_grids({{.side_length = 3, .boundary = Boundary::neumann, .convection = 1}}));
  replay_decisions({"1 0 set_up gmres-boomeramg-hmis", "1 50 done gmres-boomeramg-hmis"});
  expect_solved();
}

}  // namespace
}  // namespace solver_advisor::test
