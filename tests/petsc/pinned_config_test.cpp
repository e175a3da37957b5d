// Tests -advisor_config.

#include "config/air_generator.hpp"
#include "config/petsc_options.hpp"
#include "petsc/ksp_fixture.hpp"

namespace solver_advisor::test {
namespace {

using solve::Action;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using PinnedConfigTest = AdvisorKspFixture;

TEST_F(PinnedConfigTest, MatchesTheSameCandidateFromARanking) {
  for (const char* id : {"cg-jacobi", "gmres-boomeramg-hmis", "mumps-lu"}) {
    create_system(make_grid_matrix(20, 20));
    replay_decisions({base::format("1 0 set_up {}", id), base::format("1 1000 done {}", id)});
    expect_solved();
    const PetscInt expected_iteration_count = get_iteration_count();
    const double expected_error = compute_max_error();

    create_system(make_grid_matrix(20, 20), base::format("-advisor_config {}", id));
    expect_solved();
    EXPECT_THAT(get_logged_candidates(Action::set_up), ElementsAre(id));
    EXPECT_EQ(get_iteration_count(), expected_iteration_count) << id;
    EXPECT_NEAR(compute_max_error(), expected_error, 1e-12) << id;
  }
}

// Proposes AIR for a large five-point upwind matrix in which `feature` has `value`.
std::vector<config::SolverConfig> generate_air_configs(features::Feature feature, double value) {
  using enum features::Feature;
  features::Features upwind;
  upwind[nonzeros] = 1e6;
  upwind[mean_row_nonzeros] = 5;
  upwind[asymmetry] = upwind[opposing_share] = upwind[weakly_dominant_share] = 1;
  upwind[zero_diagonal_share] = 0;
  upwind[feature] = value;
  config::GeneratorOutput output;
  config::AirGenerator().generate_candidates({upwind, {}, {}}, output);
  return output.configs;
}

TEST(AirGeneratorTest, RejectsSmallDiffusiveCentredAndThreeDimensionalSystems) {
  using enum features::Feature;
  EXPECT_TRUE(generate_air_configs(nonzeros, 1e5).empty());
  EXPECT_TRUE(generate_air_configs(asymmetry, 0.1).empty());
  EXPECT_TRUE(generate_air_configs(opposing_share, 0.5).empty());
  EXPECT_TRUE(generate_air_configs(mean_row_nonzeros, 7).empty());
}

TEST_F(PinnedConfigTest, AirConvergesAgainstTheSweepDirection) {
  const config::SolverConfig air = generate_air_configs(features::Feature::asymmetry, 1).at(0);
  create_system(transform_entries(make_grid_matrix(60, 60),
                                  [](auto row, auto column, double value) {
                                    if (row == column) return value;
                                    return column > row ? -1.99 : -0.01;
                                  }),
                base::format("-advisor_config \" {}\"", to_petsc_options(air)));
  expect_solved();
  // The smoother couples only the rows of one rank.
  EXPECT_LE(get_iteration_count(), 8 + 2 * get_world_size());
}

TEST_F(PinnedConfigTest, RefreshesThePreconditionerForNewValues) {
  create_system(make_grid_matrix(20, 20), "-advisor_config mumps-lu");
  expect_solved();
  update_matrix(make_grid_matrix(20, 20, 0.5));
  expect_solved();
  EXPECT_THAT(get_logged_candidates(Action::refresh), ElementsAre("mumps-lu"));
  EXPECT_EQ(get_iteration_count(), 1);
}

TEST_F(PinnedConfigTest, DoesNotFallBackAfterAFailedSetup) {
  create_system(transform_entries(make_grid_matrix(12, 12),
                                  [](auto row, auto column, double value) {
                                    return row == 140 && column == 140 ? 0 : value;
                                  }),
                "-advisor_config bcgs-ssor");
  EXPECT_EQ(solve_system(), KSP_DIVERGED_BREAKDOWN);
  EXPECT_THAT(get_logged_candidates(Action::set_up), ElementsAre("bcgs-ssor"));
}

TEST_F(PinnedConfigTest, OverridesTheUsersPcType) {
  create_system(make_grid_matrix(20, 20), "-pc_type jacobi -advisor_config mumps-lu");
  expect_solved();
  EXPECT_EQ(get_iteration_count(), 1);
  EXPECT_THAT(capture_view(), HasSubstr("pinned by -advisor_config"));
}

TEST_F(PinnedConfigTest, RejectsAnUnknownId) {
  EXPECT_THAT(capture_petsc_error(
                  [&] { create_system(make_grid_matrix(4, 4), "-advisor_config bcgs-ilu9"); }),
              HasSubstr("bcgs-ilu9"));
}

TEST_F(PinnedConfigTest, RejectsADenseMatrix) {
  create_system(make_grid_matrix(4, 4), "-advisor_config cg-jacobi");
  MatHandle dense;
  check_petsc(MatConvert(get_matrix(), MATDENSE, MAT_INITIAL_MATRIX, dense.get_address()));
  check_petsc(KSPSetOperators(get_ksp(), dense.get(), dense.get()));
  EXPECT_THAT(capture_petsc_error([&] { solve_system(); }), HasSubstr("-advisor_config needs"));
}

}  // namespace
}  // namespace solver_advisor::test
