// Tests the choice of geometric multigrid under -ksp_type advisor.

#include <petscdmda.h>
#include <petscsnes.h>

#include "petsc/ksp_fixture.hpp"

namespace solver_advisor::test {
namespace {

using solve::Action;

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::Not;
using ::testing::StartsWith;

class GridTest : public AdvisorKspFixture {
 protected:
  // Creates a Laplacian on a DMDA of even sizes, for which PETSc has no hierarchy.
  void create_grid_system(DMBoundaryType x_boundary, const std::string& options = "") {
    create_system(make_grid_matrix(4, 4), options);
    check_petsc(DMDACreate2d(PETSC_COMM_WORLD, x_boundary, DM_BOUNDARY_NONE, DMDA_STENCIL_STAR, 122,
                             110, PETSC_DECIDE, PETSC_DECIDE, 1, 1, nullptr, nullptr,
                             dmda.get_address()));
    check_petsc(DMSetUp(dmda.get()));
    check_petsc(DMCreateMatrix(dmda.get(), matrix.get_address()));
    DMDALocalInfo grid;
    check_petsc(DMDAGetLocalInfo(dmda.get(), &grid));
    for (PetscInt y = grid.ys; y < grid.ys + grid.ym; ++y) {
      for (PetscInt x = grid.xs; x < grid.xs + grid.xm; ++x) {
        const std::array<MatStencil, 5> columns{
            {{0, y, x}, {0, y, x - 1}, {0, y, x + 1}, {0, y - 1, x}, {0, y + 1, x}}};
        const std::array<double, 5> values{4, -1, -1, -1, -1};
        for (std::size_t index = 0; index < columns.size(); ++index) {
          const MatStencil& column = columns[index];
          if (column.j < 0 || column.j == grid.my ||
              (x_boundary == DM_BOUNDARY_NONE && (column.i < 0 || column.i == grid.mx)))
            continue;
          check_petsc(MatSetValuesStencil(matrix.get(), 1, columns.data(), 1, &column,
                                          &values[index], INSERT_VALUES));
        }
      }
    }
    check_petsc(MatAssemblyBegin(matrix.get(), MAT_FINAL_ASSEMBLY));
    check_petsc(MatAssemblyEnd(matrix.get(), MAT_FINAL_ASSEMBLY));
    check_petsc(MatCreateVecs(matrix.get(), solution.get_address(), rhs.get_address()));
    check_petsc(VecSet(rhs.get(), 1));
    check_petsc(KSPSetOperators(get_ksp(), matrix.get(), matrix.get()));
  }

  void expect_fast_convergence() {
    check_petsc(KSPSolve(get_ksp(), rhs.get(), solution.get()));
    EXPECT_GT(get_reason(), 0);
    EXPECT_LE(get_iteration_count(), 13);
  }

  DmHandle dmda;
  MatHandle matrix;
  VecHandle solution;
  VecHandle rhs;
};

TEST_F(GridTest, UsesAPeriodicDmdaAndRefreshesForNewValues) {
  create_grid_system(DM_BOUNDARY_PERIODIC, "-advisor_reuse 0");
  expect_fast_convergence();
  check_petsc(MatShift(matrix.get(), 0.01));
  expect_fast_convergence();
  EXPECT_THAT(get_logged_candidates(Action::set_up), ElementsAre("grid:cg"));
  EXPECT_THAT(get_logged_candidates(Action::refresh), ElementsAre("grid:cg"));
}

TEST_F(GridTest, DetectsTheGridOfAPlainMatrix) {
  create_system(make_grid_matrix(130, 120));
  expect_solved();
  EXPECT_THAT(get_logged_candidates(Action::set_up), ElementsAre("grid:cg"));
  EXPECT_LE(get_iteration_count(), 12);
}

TEST_F(GridTest, UsesAFlexibleMethodForConvectionAndAnotherForItsTranspose) {
  create_system(make_grid_matrix(130, 120, 0.01));
  expect_solved();
  EXPECT_THAT(get_logged_candidates(Action::set_up), ElementsAre("grid:fbcgs"));
  check_petsc(KSPSolveTranspose(get_ksp(), get_b(), get_x()));
  EXPECT_LE(compute_relative_residual(MatMultTranspose), 1.01 * kTolerance);
}

TEST_F(GridTest, IsNotChosenIfExcludedOrUnsuited) {
  create_system(make_grid_matrix(70, 70), "-advisor_exclude grid:cg,grid:fbcgs");
  expect_solved();
  EXPECT_THAT(get_logged_candidates(Action::set_up), Each(Not(StartsWith("grid:"))));
  create_system(transform_entries(
      make_grid_matrix(70, 70),
      [](auto row, auto column, double value) { return row == column ? value - 0.2 : value; }));
  expect_solved();
  EXPECT_THAT(get_logged_candidates(Action::set_up), Each(Not(StartsWith("grid:"))));
}

TEST_F(GridTest, PinnedMultigridFailsWithoutAGrid) {
  create_system(make_grid_matrix(211, 1));
  set_options("-advisor_config \" -ksp_type cg -pc_type advisor_grid\"");
  EXPECT_EQ(solve_system(), KSP_DIVERGED_BREAKDOWN);
}

TEST_F(GridTest, SolvesTheReducedSystemsOfAnObstacleProblem) {
  // On more ranks, so few rows may favour a method with fewer messages.
  const bool is_pinned = get_world_size() > 2;
  create_grid_system(DM_BOUNDARY_NONE,
                     is_pinned ? "-advisor_config \" -ksp_type cg -pc_type advisor_grid\"" : "");
  // At x = 0, the lower bound is active at a random tenth of the nodes, where the load is negative.
  VecHandle lower_bound;
  VecHandle upper_bound;
  for (VecHandle* bound : {&lower_bound, &upper_bound})
    check_petsc(VecDuplicate(rhs.get(), bound->get_address()));
  check_petsc(VecSet(upper_bound.get(), PETSC_INFINITY));
  check_petsc(VecSetRandom(rhs.get(), nullptr));
  check_petsc(VecShift(rhs.get(), -0.1));

  worker::PetscHandle<SNES, SNESDestroy> snes;
  check_petsc(SNESCreate(PETSC_COMM_WORLD, snes.get_address()));
  check_petsc(SNESSetType(snes.get(), SNESVINEWTONRSLS));
  check_petsc(SNESSetKSP(snes.get(), get_ksp()));
  check_petsc(SNESSetDM(snes.get(), dmda.get()));
  check_petsc(SNESSetFunction(
      snes.get(), nullptr,
      [](SNES, Vec x, Vec residual, void* context) {
        return MatMult(static_cast<Mat>(context), x, residual);
      },
      matrix.get()));
  check_petsc(SNESSetJacobian(
      snes.get(), matrix.get(), matrix.get(),
      [](SNES, Vec, Mat, Mat, void*) { return PetscErrorCode{}; }, nullptr));
  check_petsc(SNESVISetVariableBounds(snes.get(), lower_bound.get(), upper_bound.get()));
  check_petsc(SNESSolve(snes.get(), rhs.get(), solution.get()));

  SNESConvergedReason reason{};
  PetscInt step_count = 0;
  PetscInt iteration_count = 0;
  check_petsc(SNESGetConvergedReason(snes.get(), &reason));
  check_petsc(SNESGetIterationNumber(snes.get(), &step_count));
  check_petsc(SNESGetLinearSolveIterations(snes.get(), &iteration_count));
  EXPECT_GT(reason, 0);
  EXPECT_GT(step_count, 1);
  EXPECT_LE(iteration_count, 20 * step_count);
  EXPECT_THAT(get_logged_candidates(Action::set_up), Each(is_pinned ? "custom" : "grid:cg"));
}

}  // namespace
}  // namespace solver_advisor::test
