#include <gmock/gmock.h>
#include <petscdmda.h>
#include <petscfe.h>
#include <solver_advisor/config.h>

#include "petsc/petsc_system.hpp"
#include "support/support.hpp"

extern "C" {
#include "petsc/problem_context.h"
}

namespace solver_advisor::worker {
namespace {

using ::testing::ElementsAre;

class ProblemContextTest : public ::testing::Test {
 protected:
  void SetUp() override {
    check_petsc(PetscOptionsClear(nullptr));
    check_petsc(DMDACreate2d(PETSC_COMM_WORLD, DM_BOUNDARY_NONE, DM_BOUNDARY_NONE,
                             DMDA_STENCIL_STAR, 5, 4, 1, 1, 3, 1, nullptr, nullptr,
                             grid_.get_address()));
    check_petsc(DMSetUp(grid_.get()));
    check_petsc(DMCreateMatrix(grid_.get(), grid_matrix_.get_address()));
    check_petsc(KSPCreate(PETSC_COMM_WORLD, ksp_.get_address()));
    check_petsc(KSPGetPC(ksp_.get(), &pc_));
  }

  solver_advisor_problem_context get_context(Mat operator_matrix, Mat matrix) {
    solver_advisor_problem_context context{};
    check_petsc(KSPSetOperators(ksp_.get(), operator_matrix, matrix));
    check_petsc(get_ksp_problem_context(ksp_.get(), &context));
    return context;
  }

  [[nodiscard]] DM get_grid() const { return grid_.get(); }
  [[nodiscard]] Mat get_grid_matrix() const { return grid_matrix_.get(); }
  [[nodiscard]] PC get_pc() const { return pc_; }

 private:
  PetscHandle<DM, DMDestroy> grid_;
  PetscHandle<Mat, MatDestroy> grid_matrix_;
  PetscHandle<KSP, KSPDestroy> ksp_;
  PC pc_ = nullptr;
};

TEST_F(ProblemContextTest, ReadsTheShapeAndFieldsOfADmda) {
  const solver_advisor_problem_context context = get_context(get_grid_matrix(), get_grid_matrix());
  EXPECT_THAT(context.grid_shape, ElementsAre(5, 4, 1));
  EXPECT_EQ(context.field_count, 3);
  EXPECT_EQ(context.block_size, 3);
  EXPECT_EQ(context.has_separate_preconditioning_matrix, 0);
}

TEST_F(ProblemContextTest, IgnoresADmdaOfAnotherSize) {
  const PetscSystem system(test::make_grid_matrix(3, 3).get_csr_view());
  check_petsc(PCSetDM(get_pc(), get_grid()));
  EXPECT_THAT(get_context(system.get_matrix(), system.get_matrix()).grid_shape,
              ElementsAre(0, 0, 0));
}

TEST_F(ProblemContextTest, ReadsTheNullSpacesOfSeparateMatrices) {
  PetscHandle<Mat, MatDestroy> operator_matrix;
  PetscHandle<MatNullSpace, MatNullSpaceDestroy> constants;
  check_petsc(DMCreateMatrix(get_grid(), operator_matrix.get_address()));
  check_petsc(
      MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, nullptr, constants.get_address()));
  check_petsc(MatSetNullSpace(operator_matrix.get(), constants.get()));
  check_petsc(MatSetNearNullSpace(get_grid_matrix(), constants.get()));
  const solver_advisor_problem_context context =
      get_context(operator_matrix.get(), get_grid_matrix());
  EXPECT_EQ(context.null_space_dimension, 1);
  EXPECT_EQ(context.near_null_space_dimension, 1);
  EXPECT_EQ(context.has_separate_preconditioning_matrix, 1);
}

TEST_F(ProblemContextTest, ReadsTheContextOfAStoredSystem) {
  PetscSystem system(test::make_grid_matrix(3, 2).get_csr_view());
  system.attach_context({.block_size = 2,
                         .discretisation = {.grid_shape = {3, 1, 1},
                                            .is_periodic = {true},
                                            .coordinate_dimension = 1,
                                            .element_degree = 2},
                         .coordinates = {0, 1, 5}},
                        system.get_matrix());
  check_petsc(PCSetDM(get_pc(), system.get_dm()));
  const solver_advisor_problem_context context =
      get_context(system.get_matrix(), system.get_matrix());
  EXPECT_THAT(context.grid_shape, ElementsAre(3, 1, 1));
  EXPECT_THAT(context.is_periodic, ElementsAre(1, 0, 0));
  EXPECT_THAT(context.local_grid_shape, ElementsAre(0, 0, 0));
  EXPECT_EQ(context.coordinate_dimension, 1);
  EXPECT_EQ(context.element_degree, 2);
  Vec coordinates = nullptr;
  PetscScalar sum = 0;
  check_petsc(DMGetCoordinates(system.get_dm(), &coordinates));
  check_petsc(VecSum(coordinates, &sum));
  EXPECT_EQ(sum, 6);
}

TEST_F(ProblemContextTest, ReadsTheLevelsAndDegreeOfADmplex) {
  PetscHandle<DM, DMDestroy> mesh;
  PetscHandle<PetscFE, PetscFEDestroy> element;
  PetscHandle<Mat, MatDestroy> matrix;
  check_petsc(PetscOptionsInsertString(nullptr, "-dm_plex_simplex 0 -dm_refine_hierarchy 2"));
  check_petsc(DMCreate(PETSC_COMM_WORLD, mesh.get_address()));
  check_petsc(DMSetType(mesh.get(), DMPLEX));
  check_petsc(DMSetFromOptions(mesh.get()));
  check_petsc(PetscFECreateLagrange(PETSC_COMM_SELF, 2, 1, PETSC_FALSE, 2, PETSC_DETERMINE,
                                    element.get_address()));
  check_petsc(DMSetField(mesh.get(), 0, nullptr, reinterpret_cast<PetscObject>(element.get())));
  check_petsc(DMCreateDS(mesh.get()));
  check_petsc(DMCreateMatrix(mesh.get(), matrix.get_address()));
  check_petsc(PCSetDM(get_pc(), mesh.get()));

  const solver_advisor_problem_context context = get_context(matrix.get(), matrix.get());
  EXPECT_EQ(context.mesh_level_count, 3);
  EXPECT_EQ(context.element_degree, 2);
}

TEST_F(ProblemContextTest, DoesNotAttachADm) {
  const PetscSystem system(test::make_grid_matrix(3, 3).get_csr_view());
  EXPECT_EQ(get_context(system.get_matrix(), system.get_matrix()).field_count, 0);
  DM dm = nullptr;
  check_petsc(PCGetDM(get_pc(), &dm));
  EXPECT_EQ(dm, nullptr);
}

}  // namespace
}  // namespace solver_advisor::worker
