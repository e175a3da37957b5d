// Tests the initial guesses from earlier solutions.

#include <cmath>
#include <random>

#include "petsc/ksp_fixture.hpp"

namespace solver_advisor::test {
namespace {

class GuessProjectionTest : public AdvisorKspFixture {
 protected:
  static constexpr int kWidth = 20;
  static constexpr int kRowCount = kWidth * kWidth;
  static constexpr int kStepCount = 30;
  static constexpr const char* kPinnedOptions = "-advisor_guess -advisor_config gmres-jacobi ";

  // A travelling pulse does not lie in any small subspace.
  static std::vector<double> make_pulse(int step, double scale = 1, double start = 5) {
    std::vector<double> values(kRowCount);
    for (int row = 0; row < kRowCount; ++row) {
      const auto [y, x] = std::div(row, kWidth);
      values[row] = scale * std::exp(-std::pow(std::hypot(x - start - 0.1 * step, y - 9) / 4, 2));
    }
    return values;
  }

  // Returns the total iteration count with the projection divided by that without it.
  template <class PrepareSolve>
  double measure_iteration_ratio(const sparse::Matrix& matrix, const PrepareSolve& prepare_solve,
                                 const std::string& options = "") {
    std::array<double, 2> counts{};
    for (const int is_enabled : {0, 1}) {
      create_system(matrix,
                    base::format("{}{} -advisor_guess {}", kPinnedOptions, options, is_enabled));
      for (int step = 0; step < kStepCount; ++step) {
        prepare_solve(step);
        expect_solved();
        EXPECT_LE(compute_max_error(), 1e-5 * compute_norm(get_exact_solution(), NORM_INFINITY));
        counts[is_enabled] += get_iteration_count();
      }
    }
    return counts[1] / counts[0];
  }

  sparse::Matrix shifted_matrix = transform_entries(
      make_grid_matrix(kWidth, kWidth, 0.1),
      [](auto row, auto column, double value) { return row == column ? 1.1 * value : value; });
};

TEST_F(GuessProjectionTest, HalvesIterationsForConstantMatrix) {
  EXPECT_LT(measure_iteration_ratio(shifted_matrix,
                                    [&](int step) { set_exact_solution(make_pulse(step)); }),
            0.5);
}

TEST_F(GuessProjectionTest, SurvivesNewValues) {
  const auto prepare_solve = [&](int step) {
    check_petsc(MatShift(get_matrix(), 0.01));
    set_exact_solution(make_pulse(step));
  };
  EXPECT_LT(measure_iteration_ratio(shifted_matrix, prepare_solve), 0.6);
}

TEST_F(GuessProjectionTest, NewtonIterationsHaveSeparateHistories) {
  const auto prepare_solve = [&](int step) {
    check_petsc(MatShift(get_matrix(), 0.01));
    set_exact_solution(step % 2 == 0 ? make_pulse(step / 2) : make_pulse(step / 2, 1e-3, 12));
  };
  EXPECT_LT(measure_iteration_ratio(shifted_matrix, prepare_solve), 0.65);
}

TEST_F(GuessProjectionTest, KeepsAccuracyWithPenaltyRows) {
  const sparse::Matrix matrix =
      transform_entries(shifted_matrix, [](auto row, auto column, double value) {
        return row == column && row < kWidth ? 1e10 : value;
      });
  EXPECT_LT(
      measure_iteration_ratio(matrix, [&](int step) { set_exact_solution(make_pulse(step)); }),
      0.7);
}

TEST_F(GuessProjectionTest, WorksAtExtremeScales) {
  for (const double scale : {1e-40, 1e100}) {
    EXPECT_LT(measure_iteration_ratio(
                  shifted_matrix, [&](int step) { set_exact_solution(make_pulse(step, scale)); },
                  "-ksp_atol 0"),
              0.5);
  }
}

TEST_F(GuessProjectionTest, BacksOffForUnrelatedRightHandSides) {
  struct CountedMatrix {
    Mat matrix;
    int product_count;
  };
  std::array<int, 2> product_counts{};
  for (const int is_enabled : {0, 1}) {
    create_system(shifted_matrix, base::format("{}-advisor_guess {}", kPinnedOptions, is_enabled));
    CountedMatrix counted{get_matrix(), 0};
    MatHandle shell;
    create_shell(
        get_matrix(), &counted,
        [](Mat matrix, Vec x, Vec y) {
          CountedMatrix* context = nullptr;
          check_petsc(MatShellGetContext(matrix, static_cast<void*>(&context)));
          context->product_count += 1;
          return MatMult(context->matrix, x, y);
        },
        shell.get_address());
    check_petsc(KSPSetOperators(get_ksp(), shell.get(), get_matrix()));
    std::mt19937 generator(get_world_size());
    std::vector<double> values(kRowCount);
    for (int step = 0; step < 2 * kStepCount; ++step) {
      std::ranges::generate(values, [&] { return std::normal_distribution()(generator); });
      set_exact_solution(values);
      expect_solved();
    }
    product_counts[is_enabled] = counted.product_count;
  }
  EXPECT_LT(product_counts[1], 1.03 * product_counts[0]);
}

TEST_F(GuessProjectionTest, DoesNotTightenTestRelativeToInitialResidual) {
  create_system(shifted_matrix, std::string(kPinnedOptions) +
                                    "-ksp_converged_use_initial_residual_norm -ksp_rtol 1e-4");
  solve_system();
  ASSERT_GT(get_iteration_count(), 5);
  EXPECT_EQ(solve_system(), KSP_CONVERGED_RTOL);
  EXPECT_EQ(get_iteration_count(), 1);
  EXPECT_FALSE(get_logged_candidates(solve::Action::project).empty());
}

TEST_F(GuessProjectionTest, FollowsAChangedNullSpace) {
  // The matrix is diagonal, and its one zero moves to a row in which the last solution is nonzero.
  const auto make_matrix = [&](int zero_row) {
    return transform_entries(shifted_matrix, [&](auto row, auto column, double /*value*/) {
      return row == column && row != zero_row ? 1.0 + row : 0.0;
    });
  };
  create_system(make_matrix(0), "-advisor_guess -pc_type none");
  for (const int zero_row : {0, 1, 2}) {
    std::vector<double> values(kRowCount);
    values[zero_row] = 1;
    VecHandle null_vector;
    check_petsc(VecDuplicate(get_x(), null_vector.get_address()));
    set_values(null_vector.get(), values);
    worker::PetscHandle<MatNullSpace, MatNullSpaceDestroy> null_space;
    check_petsc(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_FALSE, 1, null_vector.get_address(),
                                   null_space.get_address()));
    set_entries(get_matrix(), make_matrix(zero_row));
    check_petsc(MatSetNullSpace(get_matrix(), null_space.get()));
    for (double& value : values) value = 1 - value;
    set_exact_solution(values);
    expect_solved();
    EXPECT_LT(compute_max_error(), 1e-4) << zero_row;
  }
  EXPECT_FALSE(get_logged_candidates(solve::Action::project).empty());
}

TEST_F(GuessProjectionTest, ReplaysALogWithoutProjectionsExactly) {
  create_system(shifted_matrix, "-advisor_guess");
  replay_decisions({"1 0 set_up gmres-jacobi", "2 0 reuse gmres-jacobi"});
  expect_solved();
  const PetscInt expected_count = get_iteration_count();
  expect_solved();
  EXPECT_EQ(get_iteration_count(), expected_count);
}

TEST_F(GuessProjectionTest, NearlyExactPreconditionerKeepsItsAccuracy) {
  create_system(shifted_matrix, "-advisor_guess -pc_type redundant -ksp_rtol 1e-3");
  for (int step = 0; step < 8; ++step) {
    set_exact_solution(make_pulse(step));
    solve_system();
    EXPECT_LT(compute_relative_residual(), 1e-13);
  }
}

}  // namespace
}  // namespace solver_advisor::test
