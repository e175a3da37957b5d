// Tests the preconditioners for saddle-point systems, elasticity and edge elements.

#include <petscdmda.h>

#include "petsc/ksp_fixture.hpp"
#include "support/vector_problems.hpp"

namespace solver_advisor::test {
namespace {

using solve::Action;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using IsHandle = worker::PetscHandle<IS, ISDestroy>;
using NullSpaceHandle = worker::PetscHandle<MatNullSpace, MatNullSpaceDestroy>;

void compose_object(void* owner, const char* name, void* object) {
  check_petsc(
      PetscObjectCompose(static_cast<PetscObject>(owner), name, static_cast<PetscObject>(object)));
}

class StructuredProblemTest : public AdvisorKspFixture {
 protected:
  void pin_config(const std::string& options) {
    const char* prefix = nullptr;
    check_petsc(KSPGetOptionsPrefix(get_ksp(), &prefix));
    check_petsc(PetscOptionsSetValue(nullptr, base::format("-{}advisor_config", prefix).c_str(),
                                     (" " + options).c_str()));
    check_petsc(KSPSetFromOptions(get_ksp()));
  }

  PetscInt count_iterations() {
    expect_solved();
    return get_iteration_count();
  }

  // Creates a system with a DMDA. Their layouts agree on one and two ranks, if the height is even.
  void attach_grid(const ContinuumParameters& parameters, const std::string& options = "") {
    const int field_count = parameters.has_pressure ? 3 : 2;
    const sparse::Matrix entries = make_continuum_matrix(parameters);
    create_system(entries, options, field_count);
    check_petsc(DMDestroy(grid_.get_address()));
    check_petsc(DMDACreate2d(PETSC_COMM_WORLD, DM_BOUNDARY_NONE, DM_BOUNDARY_NONE, DMDA_STENCIL_BOX,
                             parameters.width, parameters.height, 1, get_world_size(), field_count,
                             1, nullptr, nullptr, grid_.get_address()));
    check_petsc(DMSetUp(grid_.get()));
    check_petsc(PCSetDM(get_pc(), grid_.get()));
  }

  [[nodiscard]] DM get_grid() const { return grid_.get(); }

 private:
  DmHandle grid_;
};

class SchurTest : public StructuredProblemTest {
 protected:
  void pin_schur(const std::string& children) {
    pin_config("-ksp_type gmres -ksp_pc_side right -ksp_gmres_restart 100 -pc_type advisor_schur " +
               children);
  }

  void pin_stokes_solver() {
    pin_schur("-primal_pc_type hypre -mass_pc_type bjacobi -mass_sub_pc_type icc");
  }

  void set_preconditioning_matrix(const ContinuumParameters& parameters) {
    MatHandle matrix;
    create_aij(PETSC_COMM_WORLD, make_continuum_matrix(parameters), 1, matrix.get_address());
    check_petsc(KSPSetOperators(get_ksp(), get_matrix(), matrix.get()));
  }
};

// Returns the two-point flux matrix [I G; G' 0] of a square grid, with the pressures first.
sparse::Matrix make_darcy_matrix(int width) {
  const int cell_count = width * width;
  std::vector<sparse::Triplet> entries;
  for (int cell = 0; cell < cell_count; ++cell) {
    for (const int step : {1, width}) {
      const int face = cell + (step == 1 ? 1 : 2) * cell_count;
      entries.insert(entries.end(), {{face, face, 1}, {face, cell, 1}, {cell, face, 1}});
      if (cell / step % width < width - 1)
        entries.insert(entries.end(), {{face, cell + step, -1}, {cell + step, face, -1}});
    }
  }
  return sparse::assemble_matrix(3L * cell_count, 3L * cell_count, entries);
}

TEST_F(SchurTest, SolvesStabilisedStokesAndRefreshes) {
  create_system(make_continuum_matrix({}));
  pin_stokes_solver();
  const PetscInt first_count = count_iterations();
  EXPECT_LE(first_count, 60);
  update_matrix(make_continuum_matrix({.viscosity = 100}));
  EXPECT_LE(count_iterations(), first_count + 15);
  EXPECT_THAT(get_logged_candidates(Action::refresh), ElementsAre("custom"));
}

TEST_F(SchurTest, UsesThePressureMassMatrixAtAnyScale) {
  std::vector<PetscInt> counts;
  for (const double pressure_mass : {-1.0, 1e4}) {
    create_system(make_continuum_matrix({}));
    set_preconditioning_matrix({.pressure_mass = pressure_mass});
    pin_stokes_solver();
    counts.push_back(count_iterations());
  }
  EXPECT_LE(counts[0], 60);
  EXPECT_NEAR(counts[0], counts[1], 1);
}

TEST_F(SchurTest, LaplacianTermHandlesInertia) {
  const sparse::Matrix entries = make_continuum_matrix({.width = 40, .inertia = 0.3});
  create_system(entries);
  pin_stokes_solver();
  const PetscInt mass_count = count_iterations();
  create_system(entries);
  pin_schur(
      "-primal_pc_type hypre -mass_pc_type jacobi -laplacian_pc_type hypre "
      "-pc_schur_laplacian_weight 0.1");
  EXPECT_LT(count_iterations(), 0.7 * mass_count);
}

TEST_F(SchurTest, SolvesDarcyWhoseRanksMayOwnOneFieldOnly) {
  create_system(make_darcy_matrix(20));
  pin_schur("-primal_pc_type sor -laplacian_pc_type hypre");
  EXPECT_LE(count_iterations(), 20);
}

TEST_F(SchurTest, TakesTheCouplingFromANestedOperator) {
  for (const double constraint_sign : {1.0, -1.0}) {
    create_system(make_continuum_matrix({.constraint_sign = constraint_sign}), "", 3);
    MatHandle mass_source;
    create_aij(PETSC_COMM_WORLD, make_continuum_matrix({.pressure_mass = 1}), 3,
               mass_source.get_address());
    PetscInt first_row = 0;
    PetscInt end_row = 0;
    check_petsc(MatGetOwnershipRange(get_matrix(), &first_row, &end_row));
    std::array<IsHandle, 2> fields;
    check_petsc(ISCreateStride(PETSC_COMM_WORLD, (end_row - first_row) / 3, first_row + 2, 3,
                               fields[1].get_address()));
    check_petsc(ISComplement(fields[1].get(), first_row, end_row, fields[0].get_address()));
    std::array<MatHandle, 5> blocks;
    for (int index = 0; index < 5; ++index) {
      check_petsc(MatCreateSubMatrix(index < 4 ? get_matrix() : mass_source.get(),
                                     fields[index > 1 ? 1 : 0].get(),
                                     fields[index == 4 ? 1 : index % 2].get(), MAT_INITIAL_MATRIX,
                                     blocks[index].get_address()));
    }
    // Only the operator shows the sign or the skew coupling of the constraint.
    std::array operator_blocks{blocks[0].get(), blocks[1].get(), blocks[2].get(), blocks[3].get()};
    std::array<Mat, 4> diagonal_blocks{blocks[0].get(), nullptr, nullptr, blocks[4].get()};
    std::array<MatHandle, 2> nests;
    check_petsc(MatCreateNest(PETSC_COMM_WORLD, 2, nullptr, 2, nullptr, operator_blocks.data(),
                              nests[0].get_address()));
    check_petsc(MatCreateNest(PETSC_COMM_WORLD, 2, nullptr, 2, nullptr, diagonal_blocks.data(),
                              nests[1].get_address()));
    check_petsc(KSPSetOperators(get_ksp(), nests[0].get(), nests[1].get()));
    pin_stokes_solver();
    VecHandle x;
    VecHandle b;
    check_petsc(MatNestSetVecType(nests[0].get(), VECNEST));
    check_petsc(MatCreateVecs(nests[0].get(), x.get_address(), b.get_address()));
    check_petsc(VecSet(b.get(), 1));
    check_petsc(KSPSolve(get_ksp(), b.get(), x.get()));
    EXPECT_GT(get_reason(), 0) << constraint_sign;
    EXPECT_LE(get_iteration_count(), 70) << constraint_sign;
  }
}

TEST_F(SchurTest, SolvesWithThePressureNullSpace) {
  // Without the outflow, the constant pressure is a null vector.
  const int width = ContinuumParameters{}.width;
  const auto is_outflow = [&](auto row) { return row % 3 < 2 && row / 3 % width == width - 1; };
  create_system(
      transform_entries(make_continuum_matrix({}), [&](auto row, auto column, double value) {
        return row != column && (is_outflow(row) || is_outflow(column)) ? 0 : value;
      }));
  VecHandle constant;
  NullSpaceHandle null_space;
  std::vector<double> values(static_cast<std::size_t>(3 * width) * width);
  for (std::size_t row = 2; row < values.size(); row += 3) values[row] = 1.0 / width;
  check_petsc(VecDuplicate(get_x(), constant.get_address()));
  set_values(constant.get(), values);
  check_petsc(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_FALSE, 1, constant.get_address(),
                                 null_space.get_address()));
  check_petsc(MatSetNullSpace(get_matrix(), null_space.get()));
  pin_stokes_solver();
  EXPECT_LE(count_iterations(), 70);
}

TEST_F(SchurTest, DoesNotTakeDirichletRowsOfTheOppositeSignAsConstraints) {
  create_system(
      transform_entries(make_grid_matrix(12, 12), [](auto row, auto column, double value) {
        return row < 12 ? static_cast<double>(row == column) : -value;
      }));
  pin_stokes_solver();
  EXPECT_EQ(solve_system(), KSP_DIVERGED_BREAKDOWN);
}

// The larger systems run on two rank counts only, to save time.
TEST_F(SchurTest, IsChosenWithTheGridMultigridForASeparateMassMatrix) {
  if (get_world_size() > 2) return;
  attach_grid({.width = 100, .height = 100});
  set_preconditioning_matrix({.width = 100, .height = 100, .pressure_mass = 1});
  EXPECT_LE(count_iterations(), 50);
  EXPECT_THAT(get_logged_candidates(Action::set_up), ElementsAre("schur:grid+mass"));
}

class ElasticityTest : public StructuredProblemTest {
 protected:
  static constexpr const char* kAggregationOptions =
      "-ksp_type cg -ksp_norm_type unpreconditioned -pc_type advisor_aggregation";

  void create_beam(int width, int height, const std::string& options = "") {
    width_ = width;
    create_system(make_continuum_matrix({.width = width, .height = height, .has_pressure = false}),
                  options, 2);
  }

  // A distortion makes the coordinates inconsistent with the matrix.
  void create_coordinates(Vec* coordinates, double distortion = 0) const {
    PetscInt row_count = 0;
    check_petsc(MatCreateVecs(get_matrix(), coordinates, nullptr));
    check_petsc(VecGetSize(*coordinates, &row_count));
    std::vector<double> values;
    for (int node = 0; node < row_count / 2; ++node) {
      const int line = node / width_;
      values.insert(values.end(), {1e3 + node % width_, line + distortion * (node % 2)});
    }
    set_values(*coordinates, values);
  }

  void attach_coordinates(double distortion = 0) const {
    VecHandle coordinates;
    create_coordinates(coordinates.get_address(), distortion);
    compose_object(get_matrix(), "solver_advisor_coordinates", coordinates.get());
  }

  void attach_modes() const {
    VecHandle coordinates;
    NullSpaceHandle modes;
    create_coordinates(coordinates.get_address());
    check_petsc(MatNullSpaceCreateRigidBody(coordinates.get(), modes.get_address()));
    check_petsc(MatSetNearNullSpace(get_matrix(), modes.get()));
  }

 private:
  int width_ = 0;
};

TEST_F(ElasticityTest, AggregationSolvesASlenderBeamAndRefreshes) {
  create_beam(120, 12);
  attach_modes();
  pin_config(kAggregationOptions);
  EXPECT_LE(count_iterations(), 30);
  update_matrix(
      make_continuum_matrix({.width = 120, .height = 12, .has_pressure = false, .viscosity = 50}));
  EXPECT_LE(count_iterations(), 30);
  EXPECT_THAT(get_logged_candidates(Action::refresh), ElementsAre("custom"));
  check_petsc(KSPSolveTranspose(get_ksp(), get_b(), get_x()));
  EXPECT_GT(get_reason(), 0);
}

TEST_F(ElasticityTest, AggregationKeepsItsProlongatorsForNewValues) {
  create_beam(240, 30);
  attach_modes();
  set_options("-advisor_config modes:aggregation+cg -advisor_reuse 0");
  const PetscInt initial_count = count_iterations();
  // Stale coarse matrices would overcorrect by this factor.
  check_petsc(MatScale(get_matrix(), 1024));
  check_petsc(VecScale(get_b(), 1024));
  EXPECT_EQ(count_iterations(), initial_count);
  EXPECT_THAT(get_logged_candidates(Action::refresh), ElementsAre("modes:aggregation+cg"));
}

TEST_F(ElasticityTest, DerivesModesOnlyFromConsistentCoordinates) {
  if (get_world_size() > 3) return;
  create_beam(30, 16);
  attach_coordinates();
  pin_config(kAggregationOptions);
  EXPECT_LE(count_iterations(), 30);
  MatNullSpace modes = nullptr;
  check_petsc(MatGetNearNullSpace(get_matrix(), &modes));
  EXPECT_EQ(modes, nullptr);

  create_beam(30, 16);
  attach_coordinates(0.4);
  pin_config(kAggregationOptions);
  EXPECT_EQ(solve_system(), KSP_DIVERGED_BREAKDOWN);
}

TEST_F(ElasticityTest, TakesCoordinatesFromThePcOrTheDm) {
  if (get_world_size() > 2) return;
  create_beam(20, 16);
  VecHandle coordinates;
  create_coordinates(coordinates.get_address());
  PetscScalar* values = nullptr;
  PetscInt value_count = 0;
  check_petsc(VecGetLocalSize(coordinates.get(), &value_count));
  check_petsc(VecGetArray(coordinates.get(), &values));
  check_petsc(PCSetCoordinates(get_pc(), 2, value_count / 2, values));
  check_petsc(VecRestoreArray(coordinates.get(), &values));
  pin_config(kAggregationOptions);
  EXPECT_LE(count_iterations(), 30);

  attach_grid({.has_pressure = false});
  check_petsc(DMDASetUniformCoordinates(get_grid(), 0, 1, 0, 1, 0, 0));
  pin_config(kAggregationOptions);
  EXPECT_LE(count_iterations(), 30);
}

TEST_F(ElasticityTest, RejectsAnAttachmentOfTheWrongClass) {
  create_beam(4, 4);
  compose_object(get_matrix(), "solver_advisor_discrete_gradient", get_b());
  EXPECT_THAT(capture_petsc_error([&] { solve_system(); }), HasSubstr("must be a Mat"));
}

class EdgeElementTest : public StructuredProblemTest {
 protected:
  // Creates curl curl + 0.001 on a grid of `width` x `width` nodes, and its discrete gradient.
  // Edges 2n and 2n + 1 start at node n, and those that would leave the grid are decoupled.
  void create_maxwell_system(int width) {
    const int node_count = width * width;
    std::vector<sparse::Triplet> entries;
    std::vector<double> coordinates;
    for (int node = 0; node < node_count; ++node) {
      const int line = node / width;
      coordinates.insert(coordinates.end(), {1.0 * (node % width), 1.0 * line});
      entries.insert(entries.end(),
                     {{2 * node, 2 * node, 1e-3}, {2 * node + 1, 2 * node + 1, 1e-3}});
      if (node % width == width - 1 || line == width - 1) continue;
      const std::array edges{2 * node, 2 * node + 3, 2 * (node + width), 2 * node + 1};
      for (int pair = 0; pair < 16; ++pair)
        entries.push_back(
            {edges[pair / 4], edges[pair % 4], pair / 8 == pair % 4 / 2 ? 1.0 : -1.0});
    }
    create_system(sparse::assemble_matrix(2L * node_count, 2L * node_count, entries));
    PetscInt first_edge = 0;
    PetscInt end_edge = 0;
    check_petsc(MatGetOwnershipRange(get_matrix(), &first_edge, &end_edge));
    check_petsc(MatCreateAIJ(PETSC_COMM_WORLD, end_edge - first_edge, PETSC_DECIDE, 2 * node_count,
                             node_count, 2, nullptr, 2, nullptr, gradient_.get_address()));
    entries.clear();
    for (int edge = 0; edge < 2 * node_count; ++edge) {
      const int step = edge % 2 == 0 ? 1 : width;
      if (edge / 2 / step % width < width - 1)
        entries.insert(entries.end(), {{edge, edge / 2, -1}, {edge, edge / 2 + step, 1}});
    }
    set_entries(get_gradient(), sparse::assemble_matrix(2L * node_count, node_count, entries));
    PetscInt local_node_count = 0;
    check_petsc(MatGetLocalSize(get_gradient(), nullptr, &local_node_count));
    check_petsc(VecCreateMPI(PETSC_COMM_WORLD, 2 * local_node_count, PETSC_DETERMINE,
                             coordinates_.get_address()));
    check_petsc(VecSetBlockSize(coordinates_.get(), 2));
    set_values(coordinates_.get(), coordinates);
    pin_config("-ksp_type cg -ksp_norm_type unpreconditioned -pc_type advisor_ams");
  }

  void attach_coordinates() const {
    compose_object(get_matrix(), "solver_advisor_coordinates", coordinates_.get());
  }

  [[nodiscard]] Mat get_gradient() const { return gradient_.get(); }

 private:
  MatHandle gradient_;
  VecHandle coordinates_;
};

TEST_F(EdgeElementTest, AmsUsesTheComposedGradientAndRefreshes) {
  create_maxwell_system(20);
  attach_coordinates();
  compose_object(get_matrix(), "solver_advisor_discrete_gradient", get_gradient());
  EXPECT_LE(count_iterations(), 25);
  check_petsc(MatScale(get_matrix(), 100));
  EXPECT_LE(count_iterations(), 25);
  EXPECT_THAT(get_logged_candidates(Action::refresh), ElementsAre("custom"));
}

TEST_F(EdgeElementTest, AmsNeedsTheCoordinatesBesidesTheGradientOfThePc) {
  create_maxwell_system(12);
  check_petsc(PCHYPRESetDiscreteGradient(get_pc(), get_gradient()));
  EXPECT_EQ(solve_system(), KSP_DIVERGED_BREAKDOWN);
  attach_coordinates();
  check_petsc(KSPReset(get_ksp()));
  check_petsc(KSPSetOperators(get_ksp(), get_matrix(), get_matrix()));
  EXPECT_LE(count_iterations(), 25);
}

}  // namespace
}  // namespace solver_advisor::test
