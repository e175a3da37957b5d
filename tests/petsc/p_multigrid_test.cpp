#include "config/p_multigrid_generator.hpp"

#include <petscdmplex.h>
#include <petscds.h>
#include <petscsnes.h>

#include "advise/p_multigrid_work.hpp"
#include "config/petsc_options.hpp"
#include "petsc/ksp_fixture.hpp"

namespace solver_advisor::test {
namespace {

using features::Feature;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr std::string_view kSquare = "-dm_plex_simplex 0 -dm_plex_box_faces 12,12";
constexpr std::string_view kCube = "-dm_plex_simplex 0 -dm_plex_dim 3 -dm_plex_box_faces 4,4,4";
constexpr std::string_view kTriangle =
    "-dm_plex_reference_cell_domain -dm_plex_cell triangle -dm_refine_pre 4";
constexpr std::string_view kTetrahedron =
    "-dm_plex_reference_cell_domain -dm_plex_cell tetrahedron -dm_refine_pre 3";

// Laplace's operator for one component, and linear elasticity for several.
void compute_stiffness(PetscInt dimension, PetscInt /*field_count*/, PetscInt /*auxiliary_count*/,
                       const PetscInt* offsets, auto /*gradient_offsets*/, auto /*u*/, auto /*u_t*/,
                       auto /*u_x*/, auto /*a_offsets*/, auto /*a_gradient_offsets*/, auto /*a*/,
                       auto /*a_t*/, auto /*a_x*/, auto /*time*/, auto /*shift*/, auto /*x*/,
                       auto /*constant_count*/, auto /*constants*/, PetscScalar* stiffness) {
  const PetscInt count = offsets[1];
  for (PetscInt i = 0; i < count; ++i) {
    for (PetscInt j = 0; j < dimension; ++j) {
      stiffness[((i * count + i) * dimension + j) * dimension + j] += 1;
      if (count == 1) continue;
      stiffness[((i * count + j) * dimension + j) * dimension + i] += 1;
      stiffness[((i * count + j) * dimension + i) * dimension + j] += 1;
    }
  }
}

std::vector<config::SolverConfig> generate_configs(const config::ProblemContext& context,
                                                   double row_count) {
  features::Features features;
  features[Feature::rows] = row_count;
  features[Feature::mean_row_nonzeros] = 80;
  features[Feature::nonzeros] = 80 * row_count;
  config::GeneratorOutput output;
  config::PMultigridGenerator().generate_candidates({features, context, {}}, output);
  return output.configs;
}

auto has_id(const char* id) { return Field(&config::SolverConfig::id, id); }

TEST(PMultigridGeneratorTest, NeedsALargeSystemOfDegreeTwoAndItsMesh) {
  EXPECT_THAT(generate_configs({.block_size = 1, .element_degree = 2}, 1e5), IsEmpty());
  EXPECT_THAT(generate_configs({.block_size = 1, .mesh_level_count = 1, .element_degree = 1}, 1e5),
              IsEmpty());
  EXPECT_THAT(generate_configs({.block_size = 1, .mesh_level_count = 1, .element_degree = 2}, 1e3),
              IsEmpty());
  EXPECT_THAT(generate_configs({.block_size = 1, .mesh_level_count = 1, .element_degree = 2}, 1e5),
              ElementsAre(has_id("p-multigrid:boomeramg")));
}

TEST(PMultigridGeneratorTest, FactorisesOnlyASmallRegularCoarseLevel) {
  config::ProblemContext context{.block_size = 3, .mesh_level_count = 1, .element_degree = 2};
  EXPECT_THAT(generate_configs(context, 1e5),
              ElementsAre(has_id("p-multigrid:boomeramg"), has_id("p-multigrid:mumps")));
  EXPECT_THAT(generate_configs(context, 1e6), ElementsAre(has_id("p-multigrid:boomeramg")));
  context.null_space_dimension = 6;
  EXPECT_THAT(generate_configs(context, 1e5), ElementsAre(has_id("p-multigrid:boomeramg")));
}

TEST(PMultigridWorkTest, ExpectsMoreIterationsOnStretchedCells) {
  const config::ProblemContext context{.block_size = 1, .mesh_level_count = 1, .element_degree = 2};
  const config::SolverConfig config = generate_configs(context, 1e5).at(0);
  const auto estimate_iteration_count = [&](double coupling_squares) {
    features::Features features;
    features[Feature::coupling_squares] = coupling_squares;
    return advise::estimate_p_multigrid_work(config, features, context).iteration_count;
  };
  // Quadratic tetrahedra with aspect ratios 1 and 10 have these features and iteration counts.
  EXPECT_NEAR(estimate_iteration_count(0.26), 12, 3);
  EXPECT_NEAR(estimate_iteration_count(0.66), 53, 10);
}

class PMultigridTest : public AdvisorKspFixture {
 protected:
  using AdvisorKspFixture::create_system;

  // Creates the system with a Dirichlet condition on the whole boundary.
  void create_system(std::string_view mesh_options, PetscInt degree, PetscInt component_count,
                     const std::string& options) {
    worker::PetscHandle<DM, DMDestroy> mesh;
    check_petsc(PetscOptionsClear(nullptr));
    check_petsc(PetscOptionsInsertString(
        nullptr,
        base::format("-petscpartitioner_type simple -dm_plex_boundary_label wall {}", mesh_options)
            .c_str()));
    check_petsc(DMCreate(PETSC_COMM_WORLD, mesh.get_address()));
    check_petsc(DMSetType(mesh.get(), DMPLEX));
    check_petsc(DMSetFromOptions(mesh.get()));
    add_field(mesh.get(), !mesh_options.contains("simplex 0"), degree, component_count);

    MatHandle matrix;
    VecHandle state;
    check_petsc(DMCreateMatrix(mesh.get(), matrix.get_address()));
    check_petsc(DMCreateLocalVector(mesh.get(), state.get_address()));
    check_petsc(
        DMPlexSNESComputeJacobianFEM(mesh.get(), state.get(), matrix.get(), matrix.get(), nullptr));
    create_system(matrix.get(), options);
  }

  static std::string pin_config(std::size_t index) {
    const auto configs =
        generate_configs({.block_size = 3, .mesh_level_count = 1, .element_degree = 2}, 1e5);
    return base::format("-advisor_config \" {}\"", to_petsc_options(configs.at(index)));
  }

 private:
  static void add_field(DM mesh, bool is_simplex, PetscInt degree, PetscInt component_count) {
    constexpr PetscInt kWallValue = 1;
    worker::PetscHandle<PetscFE, PetscFEDestroy> element;
    PetscInt dimension = 0;
    PetscDS equations = nullptr;
    DMLabel wall = nullptr;
    check_petsc(DMGetDimension(mesh, &dimension));
    check_petsc(PetscFECreateLagrange(PETSC_COMM_SELF, dimension, component_count,
                                      is_simplex ? PETSC_TRUE : PETSC_FALSE, degree,
                                      PETSC_DETERMINE, element.get_address()));
    check_petsc(DMSetField(mesh, 0, nullptr, reinterpret_cast<PetscObject>(element.get())));
    check_petsc(DMCreateDS(mesh));
    check_petsc(DMGetDS(mesh, &equations));
    check_petsc(PetscDSSetJacobian(equations, 0, 0, nullptr, nullptr, nullptr, compute_stiffness));
    check_petsc(DMGetLabel(mesh, "wall", &wall));
    check_petsc(DMAddBoundary(mesh, DM_BC_ESSENTIAL, "wall", wall, 1, &kWallValue, 0, 0, nullptr,
                              nullptr, nullptr, nullptr, nullptr));
  }
};

TEST_F(PMultigridTest, ConvergesInFewIterationsOnEachCellShape) {
  struct Case {
    std::string_view mesh_options;
    PetscInt degree;
    PetscInt component_count;
    PetscInt max_iteration_count;
  };
  for (const auto& [mesh_options, degree, component_count, max_iteration_count] :
       {Case{kSquare, 2, 1, 9}, Case{kSquare, 3, 2, 19}, Case{kCube, 2, 1, 9},
        Case{kTriangle, 3, 1, 16}, Case{kTetrahedron, 2, 1, 12}}) {
    SCOPED_TRACE(base::format("{}, degree {}", mesh_options, degree));
    create_system(mesh_options, degree, component_count, pin_config(0));
    expect_solved();
    EXPECT_LE(get_iteration_count(), max_iteration_count);
  }
}

TEST_F(PMultigridTest, RefreshesTheCoarseFactorForNewValues) {
  create_system(kSquare, 2, 2, pin_config(1));
  expect_solved();
  const PetscInt expected_iteration_count = get_iteration_count();
  check_petsc(MatScale(get_matrix(), 1024));
  expect_solved();
  EXPECT_EQ(get_iteration_count(), expected_iteration_count);
}

TEST_F(PMultigridTest, FailsWithoutElementsOfHigherDegree) {
  create_system(kSquare, 1, 1, pin_config(0));
  EXPECT_EQ(solve_system(), KSP_DIVERGED_BREAKDOWN);
  create_system(make_grid_matrix(8, 8), pin_config(0));
  EXPECT_EQ(solve_system(), KSP_DIVERGED_BREAKDOWN);
}

TEST_F(PMultigridTest, IsTheIterativeChoiceForDegreeFour) {
  if (get_world_size() > 2) GTEST_SKIP() << "the assembly is too slow on oversubscribed ranks";
  create_system("-dm_plex_simplex 0 -dm_plex_box_faces 38,38", 4, 1, "-advisor_iterative_only");
  expect_solved();
  EXPECT_THAT(get_logged_candidates(solve::Action::set_up), ElementsAre("p-multigrid:boomeramg"));
  EXPECT_THAT(capture_view(), HasSubstr("p-multigrid"));
}

}  // namespace
}  // namespace solver_advisor::test
