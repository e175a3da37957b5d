// Compares -ksp_type advisor with PETSc's default on seeded random problems.
// SOLVER_ADVISOR_SEED_COUNT sets the number of problems per test.

#include <cstdlib>

#include "base/format.hpp"
#include "petsc/ksp_fixture.hpp"
#include "support/model_problems.hpp"

namespace solver_advisor::test {
namespace {

// Parallel runs use fewer seeds, because they may oversubscribe the cores.
int get_seed_count() {
  const char* const value = std::getenv("SOLVER_ADVISOR_SEED_COUNT");
  if (value != nullptr) return base::parse_number<int>(value).value();
  return get_world_size() == 1 ? 150 : 40;
}

struct SolveResult {
  KSPConvergedReason reason;
  // The relative error in the maximum norm.
  double error;
  // The relative residual in the 2-norm.
  double residual;
};

class PropertyTest : public AdvisorKspFixture {
 protected:
  void SetUp() override {
    if (get_world_size() > 2) GTEST_SKIP() << "too slow with more ranks than cores";
    AdvisorKspFixture::SetUp();
  }

  void create_default_ksp(KspHandle& baseline, double rtol) const {
    check_petsc(KSPCreate(PETSC_COMM_WORLD, baseline.get_address()));
    check_petsc(KSPSetOperators(baseline.get(), get_matrix(), get_matrix()));
    check_petsc(KSPSetTolerances(baseline.get(), rtol, PETSC_DEFAULT, PETSC_DEFAULT, 2000));
  }

  SolveResult run_solve(KSP solver, std::span<const double> guess, bool is_transposed = false) {
    check_petsc(KSPSetInitialGuessNonzero(solver, guess.empty() ? PETSC_FALSE : PETSC_TRUE));
    if (!guess.empty()) set_values(get_x(), guess);
    check_petsc((is_transposed ? KSPSolveTranspose : KSPSolve)(solver, get_b(), get_x()));
    SolveResult result{
        .error = compute_max_error() / compute_norm(get_exact_solution(), NORM_INFINITY),
        .residual = compute_relative_residual(is_transposed ? MatMultTranspose : MatMult)};
    check_petsc(KSPGetConvergedReason(solver, &result.reason));
    return result;
  }

  // The bound is at least rtol, because the default can be exact, as ILU is in 1D.
  static void expect_as_accurate(const SolveResult& actual, const SolveResult& baseline,
                                 double rtol) {
    if (baseline.reason < 0) return;
    EXPECT_GT(actual.reason, 0);
    EXPECT_LE(actual.error, 4 * std::max(baseline.error, rtol));
  }
};

GridOptions sample_grid(base::Random& random) {
  const int dimension = random.draw_integer(2, 3);
  return {.side_length = static_cast<int>(dimension == 2 ? random.draw_log_uniform(8, 130)
                                                         : random.draw_log_uniform(6, 26)),
          .dimension = dimension,
          .convection = random.draw_bernoulli(0.3) ? random.draw_log_uniform(0.01, 3) : 0};
}

std::string describe_problem(int seed, const GridOptions& grid) {
  return base::format(
      "seed {}: side {}, {}D, boundary {}, penalty {:g}, coefficient {:g}, convection {:g}", seed,
      grid.side_length, grid.dimension, std::to_underlying(grid.boundary), grid.penalty,
      grid.coefficient, grid.convection);
}

TEST_F(PropertyTest, MatchesTheDefaultsForwardErrorForAnyBoundaryTreatment) {
  for (int seed = 0; seed < get_seed_count(); ++seed) {
    base::Random random(seed);
    GridOptions grid = sample_grid(random);
    grid.boundary =
        random.draw_element({Boundary::penalty, Boundary::penalty, Boundary::robin_penalty,
                             Boundary::identity_rows, Boundary::identity_rows});
    grid.penalty = random.draw_log_uniform(1e5, 1e30);
    grid.coefficient = random.draw_log_uniform(1e-10, 0.03);
    const double rtol = random.draw_log_uniform(1e-11, 1e-3);
    const double boundary_value = random.draw_element({1.0, 0.0, 300.1});
    const std::vector<double> guess(random.draw_bernoulli(0.4) ? grid.get_row_count() : 0,
                                    boundary_value);
    const char* const options = random.draw_element({"", "-advisor_iterative_only"});
    SCOPED_TRACE(base::format("{}, rtol {:g}, value {}, guess {}", describe_problem(seed, grid),
                              rtol, boundary_value, !guess.empty()));
    create_system(assemble_grids({grid}), base::format("-ksp_rtol {} {}", rtol, options));
    set_exact_solution(
        make_smooth_solution(grid, boundary_value, random.draw_log_uniform(0.1, 10)));
    KspHandle baseline;
    create_default_ksp(baseline, rtol);
    const SolveResult expected = run_solve(baseline.get(), guess);
    expect_as_accurate(run_solve(get_ksp(), guess), expected, rtol);

    SCOPED_TRACE("with the options of solver_advisor_petsc_configure()");
    check_petsc(PetscOptionsInsertString(nullptr, options));
    check_petsc(solver_advisor_petsc_configure(baseline.get(), get_matrix(), nullptr));
    check_petsc(PetscOptionsClear(nullptr));
    // Without the adaptive solver a solve can fail, but must then report a negative reason.
    if (const SolveResult configured = run_solve(baseline.get(), guess); configured.reason > 0)
      expect_as_accurate(configured, expected, rtol);
  }
}

TEST_F(PropertyTest, MatchesTheDefaultsForwardErrorForAnyRowScaling) {
  for (int seed = 0; seed < get_seed_count(); ++seed) {
    base::Random random(seed);
    const GridOptions grid = sample_grid(random);
    const double ratio = random.draw_log_uniform(1e3, 1e20);
    const bool has_two_fields = random.draw_bernoulli(0.5);
    std::vector<double> scales(grid.get_row_count());
    for (std::size_t row = 0; row < scales.size(); ++row) {
      const double exponent =
          has_two_fields ? static_cast<double>(2 * row < scales.size()) : random.draw_uniform();
      scales[row] = std::pow(ratio, exponent - 0.5);
    }
    const double rtol = random.draw_log_uniform(1e-11, 1e-3);
    SCOPED_TRACE(base::format("{}, ratio {:g}, fields {}, rtol {:g}", describe_problem(seed, grid),
                              ratio, has_two_fields, rtol));
    create_system(
        transform_entries(assemble_grids({grid}),
                          [&](auto row, auto, double value) { return scales[row] * value; }),
        base::format("-ksp_rtol {} {}", rtol,
                     random.draw_element({"", "-advisor_iterative_only"})));
    set_exact_solution(make_smooth_solution(grid, 1, random.draw_log_uniform(0.1, 10)));
    KspHandle baseline;
    create_default_ksp(baseline, rtol);
    const SolveResult expected = run_solve(baseline.get(), {});
    expect_as_accurate(run_solve(get_ksp(), {}), expected, rtol);
  }
}

TEST_F(PropertyTest, ConvergesOnSingularSystemsOnlyIfConsistentOrProjected) {
  for (int seed = 0; seed < get_seed_count(); ++seed) {
    base::Random random(seed);
    GridOptions neumann_grid = sample_grid(random);
    neumann_grid.boundary = Boundary::neumann;
    neumann_grid.coefficient = random.draw_log_uniform(1e-6, 1e6);
    std::vector<GridOptions> grids{neumann_grid};
    if (random.draw_bernoulli(0.4)) {
      grids.push_back({.side_length = random.draw_integer(2, 12),
                       .boundary = random.draw_element({Boundary::neumann, Boundary::eliminated}),
                       .coefficient = neumann_grid.coefficient});
    }
    const bool is_attached = grids.size() == 1 && random.draw_bernoulli(0.5);
    const double imbalance = random.draw_bernoulli(0.6) ? random.draw_log_uniform(1e-4, 10) : 0;
    const char* const options = random.draw_element({"", "", "-advisor_iterative_only"});
    SCOPED_TRACE(base::format("{}, blocks {}, attached {}, imbalance {:g} {}",
                              describe_problem(seed, neumann_grid), grids.size(), is_attached,
                              imbalance, options));
    create_system(assemble_grids(grids), options);
    if (is_attached) attach_constant_null_space();
    check_petsc(VecShift(get_b(), imbalance * neumann_grid.coefficient));
    const SolveResult actual = run_solve(get_ksp(), {});
    if (imbalance == 0) {
      EXPECT_GT(actual.reason, 0);
      EXPECT_LE(actual.residual, 1.01 * kTolerance);
    } else if (is_attached) {
      EXPECT_GT(actual.reason, 0);
      // The residual is the least-squares minimum, so a smaller rtol barely changes x.
      check_petsc(VecCopy(get_x(), get_exact_solution()));
      check_petsc(KSPSetInitialGuessNonzero(get_ksp(), PETSC_TRUE));
      check_petsc(KSPSetTolerances(get_ksp(), kTolerance / 100, PETSC_DEFAULT, PETSC_DEFAULT,
                                   PETSC_DEFAULT));
      EXPECT_GT(solve_system(), 0);
      EXPECT_NEAR(compute_relative_residual(), actual.residual, 100 * kTolerance);
      EXPECT_LE(compute_max_error(), 1e-3 * compute_norm(get_exact_solution(), NORM_INFINITY));
    } else {
      EXPECT_LT(actual.reason, 0);
      EXPECT_THAT(read_log().back().reason, ::testing::HasSubstr("the matrix is singular"));
      EXPECT_LT(get_iteration_count(), 2000);
    }
  }
}

TEST_F(PropertyTest, ConvergesOnMatrixSequencesWhereTheDefaultDoes) {
  for (int seed = 0; seed < get_seed_count() / 3; ++seed) {
    base::Random random(seed);
    GridOptions grid = sample_grid(random);
    grid.convection = 0;
    create_system(assemble_grids({grid}), random.draw_element({"", "-advisor_iterative_only"}));
    KspHandle baseline;
    create_default_ksp(baseline, kTolerance);
    for (int step = 0; step < 6; ++step) {
      const PetscBool reuses_pc = step > 0 && random.draw_bernoulli(0.4) ? PETSC_TRUE : PETSC_FALSE;
      const bool is_transposed = random.draw_bernoulli(0.2);
      SCOPED_TRACE(base::format("{}, shift {}, step {}, reuse {}, transposed {}",
                                describe_problem(seed, grid), grid.shift, step,
                                reuses_pc == PETSC_TRUE, is_transposed));
      update_matrix(assemble_grids({grid}));
      if (is_transposed) check_petsc(MatMultTranspose(get_matrix(), get_exact_solution(), get_b()));
      check_petsc(KSPSetReusePreconditioner(get_ksp(), reuses_pc));
      check_petsc(KSPSetReusePreconditioner(baseline.get(), reuses_pc));
      const SolveResult expected = run_solve(baseline.get(), {}, is_transposed);
      const SolveResult actual = run_solve(get_ksp(), {}, is_transposed);
      EXPECT_TRUE(actual.reason > 0 || expected.reason < 0) << actual.reason;
      EXPECT_TRUE(actual.reason < 0 || actual.residual <= 1.01 * kTolerance) << actual.residual;
      grid.convection = random.draw_bernoulli(0.5) ? random.draw_log_uniform(1e-3, 1e3) : 0;
      grid.shift = random.draw_element({0.0, 0.0, 1.0, -0.02});
      grid.coefficient = random.draw_element({1.0, 1.0, 1e3, -1.0});
    }
  }
}

}  // namespace
}  // namespace solver_advisor::test
