#include <petscao.h>
#include <petscdmda.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "io/system_file.hpp"
#include "petsc/ksp_fixture.hpp"

namespace solver_advisor::test {
namespace {

using ::testing::DoubleEq;
using ::testing::Each;

class CaptureTest : public AdvisorKspFixture {
 protected:
  [[nodiscard]] std::string get_capture_directory() const { return get_log_path() + "-systems"; }

  // Returns the systems in solve order on rank 0, and none on the other ranks.
  [[nodiscard]] std::vector<sparse::LinearSystem> read_captured_systems() const {
    std::vector<sparse::LinearSystem> systems;
    if (get_world_rank() > 0) return systems;
    for (const auto& path : std::set<std::filesystem::path>(
             std::filesystem::directory_iterator(get_capture_directory()), {}))
      systems.push_back(io::read_system(path));
    return systems;
  }
};

TEST_F(CaptureTest, SavesTheMatrixVectorsTolerancesAndAttachments) {
  const sparse::Matrix grid = make_grid_matrix(8, 9, 0.3);
  create_system(
      grid,
      "-ksp_initial_guess_nonzero -ksp_atol 1e-20 -advisor_capture " + get_capture_directory(), 2);
  // Reading the options again must not capture twice.
  check_petsc(KSPSetFromOptions(get_ksp()));
  worker::PetscHandle<MatNullSpace, MatNullSpaceDestroy> constants;
  check_petsc(
      MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, nullptr, constants.get_address()));
  check_petsc(MatSetNearNullSpace(get_matrix(), constants.get()));
  check_petsc(VecSet(get_b(), 5));
  check_petsc(VecSet(get_x(), 3));
  expect_solved();
  const std::vector<sparse::LinearSystem> saved = read_captured_systems();
  if (get_world_rank() > 0) return;
  ASSERT_EQ(saved.size(), 1);
  const sparse::LinearSystem& system = saved[0];
  EXPECT_EQ(to_dense(system.matrix), to_dense(grid));
  EXPECT_THAT(system.b, Each(5));
  EXPECT_THAT(system.initial_guess, Each(3));
  EXPECT_EQ(system.rtol, kTolerance);
  EXPECT_EQ(system.atol, 1e-20);
  EXPECT_FALSE(system.has_failed);
  EXPECT_EQ(system.attachments.block_size, 2);
  EXPECT_EQ(system.attachments.near_null_space.size(), 72);
  EXPECT_THAT(system.attachments.near_null_space, Each(DoubleEq(1 / std::sqrt(72))));
}

TEST_F(CaptureTest, SavesTheFieldsAndFailureOfAnotherKspType) {
  constexpr PetscInt kNodeCount = 2000;
  worker::PetscHandle<DM, DMDestroy> grid;
  check_petsc(DMDACreate1d(PETSC_COMM_WORLD, DM_BOUNDARY_NONE, kNodeCount, 3, 1, nullptr,
                           grid.get_address()));
  check_petsc(DMSetUp(grid.get()));
  MatHandle matrix;
  VecHandle solution;
  VecHandle b;
  KspHandle solver;
  check_petsc(DMCreateMatrix(grid.get(), matrix.get_address()));
  set_entries(matrix.get(),
              transform_entries(make_grid_matrix(3 * kNodeCount, 1),
                                [](auto, auto, double value) { return std::min(value, 2.0); }));
  check_petsc(MatCreateVecs(matrix.get(), solution.get_address(), b.get_address()));
  check_petsc(VecSet(b.get(), 1));
  check_petsc(VecSet(solution.get(), 7));
  check_petsc(
      PetscOptionsInsertString(nullptr,
                               "-ksp_type bcgs -ksp_pc_side right -pc_type jacobi -ksp_max_it 25 "
                               "-ksp_initial_guess_nonzero"));
  check_petsc(KSPCreate(PETSC_COMM_WORLD, solver.get_address()));
  check_petsc(KSPSetOperators(solver.get(), matrix.get(), matrix.get()));
  check_petsc(KSPSetFromOptions(solver.get()));
  PC preconditioner = nullptr;
  check_petsc(KSPGetPC(solver.get(), &preconditioner));
  check_petsc(PCSetDM(preconditioner, grid.get()));
  check_petsc(solver_advisor_petsc_capture(solver.get(), get_capture_directory().c_str(), 0));
  check_petsc(KSPSolve(solver.get(), b.get(), solution.get()));
  for (const sparse::LinearSystem& system : read_captured_systems()) {
    EXPECT_TRUE(system.has_failed);
    EXPECT_THAT(system.initial_guess, Each(7));
    EXPECT_THAT(std::span(system.attachments.fields).first(4), ::testing::ElementsAre(0, 1, 2, 0));
  }
}

TEST_F(CaptureTest, SavesAGridInNaturalOrderWithItsCoordinatesAndOperator) {
  constexpr int kWidth = 9;
  constexpr int kHeight = 8;
  constexpr int kRowCount = 2 * kWidth * kHeight;
  worker::PetscHandle<DM, DMDestroy> grid;
  // Dividing the first direction makes PETSc's order differ from the natural one.
  check_petsc(DMDACreate2d(PETSC_COMM_WORLD, DM_BOUNDARY_NONE, DM_BOUNDARY_PERIODIC,
                           DMDA_STENCIL_STAR, kWidth, kHeight,
                           get_world_size() % 4 == 0 ? get_world_size() / 2 : get_world_size(),
                           PETSC_DECIDE, 2, 1, nullptr, nullptr, grid.get_address()));
  check_petsc(DMSetUp(grid.get()));
  check_petsc(DMDASetUniformCoordinates(grid.get(), 0, kWidth - 1, 0, kHeight, 0, 0));
  std::vector<PetscInt> petsc_rows(kRowCount);
  std::ranges::iota(petsc_rows, 0);
  AO ordering = nullptr;
  check_petsc(DMDAGetAO(grid.get(), &ordering));
  check_petsc(AOApplicationToPetsc(ordering, kRowCount, petsc_rows.data()));

  // Each entry depends on its natural row, so any other order gives another matrix.
  const auto make_entries = [&](double convection) {
    return transform_entries(
        make_grid_matrix(2 * kWidth, kHeight, convection),
        [](auto row, auto, double value) { return value * static_cast<double>(row + 1); });
  };
  std::array<MatHandle, 2> matrices;
  for (int index = 0; index < 2; ++index) {
    std::vector<sparse::Triplet> entries;
    sparse::for_each_entry(make_entries(0.5 * index), [&](auto row, auto column, double value) {
      entries.push_back(
          {static_cast<int>(petsc_rows[row]), static_cast<int>(petsc_rows[column]), value});
    });
    check_petsc(DMSetMatrixPreallocateOnly(grid.get(), PETSC_TRUE));
    check_petsc(DMCreateMatrix(grid.get(), matrices[index].get_address()));
    set_entries(matrices[index].get(), sparse::assemble_matrix(kRowCount, kRowCount, entries));
  }
  VecHandle solution;
  VecHandle b;
  KspHandle solver;
  check_petsc(MatCreateVecs(matrices[0].get(), solution.get_address(), b.get_address()));
  check_petsc(MatGetDiagonal(matrices[0].get(), b.get()));
  check_petsc(KSPCreate(PETSC_COMM_WORLD, solver.get_address()));
  check_petsc(KSPSetOperators(solver.get(), matrices[1].get(), matrices[0].get()));
  check_petsc(solver_advisor_petsc_capture(solver.get(), get_capture_directory().c_str(), 0));
  check_petsc(KSPSolve(solver.get(), b.get(), solution.get()));

  const std::vector<sparse::LinearSystem> saved = read_captured_systems();
  if (get_world_rank() > 0) return;
  ASSERT_EQ(saved.size(), 1);
  const sparse::SystemAttachments& attachments = saved[0].attachments;
  ASSERT_EQ(attachments.discretisation,
            (sparse::Discretisation{{kWidth, kHeight, 1}, {false, true}, 2}));
  EXPECT_EQ(to_dense(saved[0].matrix), to_dense(make_entries(0)));
  EXPECT_EQ(to_dense(saved[0].get_operator()), to_dense(make_entries(0.5)));
  for (int row = 0; row < kRowCount; ++row) {
    EXPECT_EQ(saved[0].b[row], 4 * (row + 1));
    EXPECT_EQ(attachments.coordinates[row], row % 2 == 0 ? row / 2 % kWidth : row / 2 / kWidth);
  }
}

TEST_F(CaptureTest, OmitsAGridWithAnotherDistribution) {
  create_system(make_grid_matrix(9, 8), "-advisor_capture " + get_capture_directory());
  worker::PetscHandle<DM, DMDestroy> grid;
  // Only the last rank owns several nodes.
  std::vector<PetscInt> node_counts(get_world_size(), 1);
  node_counts.back() = 73 - get_world_size();
  check_petsc(DMDACreate1d(PETSC_COMM_WORLD, DM_BOUNDARY_NONE, 72, 1, 1, node_counts.data(),
                           grid.get_address()));
  check_petsc(DMSetUp(grid.get()));
  check_petsc(MatSetDM(get_matrix(), grid.get()));
  expect_solved();
  const std::vector<sparse::LinearSystem> saved = read_captured_systems();
  if (get_world_rank() > 0) return;
  ASSERT_EQ(saved.size(), 1);
  EXPECT_EQ(saved[0].attachments.discretisation.grid_shape[0], get_world_size() == 1 ? 72 : 0);
}

TEST_F(CaptureTest, DoesNotChangeTheReasonOfASmoother) {
  create_system(make_grid_matrix(8, 8), "-ksp_type richardson -pc_type sor -ksp_max_it 3");
  const KSPConvergedReason expected_reason = solve_system();
  check_petsc(solver_advisor_petsc_capture(get_ksp(), get_capture_directory().c_str(), 0));
  EXPECT_EQ(solve_system(), expected_reason);
}

TEST_F(CaptureTest, WarnsOnceInsteadOfFailingTheSolve) {
  for (const std::string& options : {get_log_path() + "/below-a-file",
                                     get_capture_directory() + " -advisor_capture_bytes 100"}) {
    create_system(make_grid_matrix(8, 8), "-advisor_capture " + options);
    ::testing::internal::CaptureStderr();
    expect_solved();
    expect_solved();
    const std::string warnings = ::testing::internal::GetCapturedStderr();
    EXPECT_EQ(std::ranges::count(warnings, '\n'), get_world_rank() == 0 ? 1 : 0) << warnings;
  }
}

}  // namespace
}  // namespace solver_advisor::test
