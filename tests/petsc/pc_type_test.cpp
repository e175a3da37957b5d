// Tests -pc_type advisor.

#include <gmock/gmock.h>

#include "petsc/ksp_fixture.hpp"

namespace solver_advisor::test {
namespace {

class PcTypeTest : public AdvisorKspFixture {
 protected:
  static constexpr double kDirectError = 1e-9;

  // The other options are those that a framework leaves for its factorisation.
  void create_direct_replacement(const sparse::Matrix& matrix, const std::string& options = "") {
    create_system(matrix,
                  "-ksp_type preonly -pc_type advisor -pc_factor_mat_solver_type mumps " + options);
  }

  [[nodiscard]] double solve_and_measure_error() {
    check_petsc(KSPSolve(get_ksp(), get_b(), get_x()));
    EXPECT_GT(get_reason(), 0);
    return compute_max_error();
  }

  [[nodiscard]] PC get_outer_pc() const {
    PC pc = nullptr;
    check_petsc(KSPGetPC(get_ksp(), &pc));
    return pc;
  }
};

TEST_F(PcTypeTest, SolvesAsAccuratelyAsAFactorisationWithAnIterativeMethod) {
  create_direct_replacement(make_grid_matrix(40, 40, 0.3), "-advisor_iterative_only");
  // FEniCSx deletes the options after KSPSetFromOptions().
  check_petsc(PetscOptionsClear(nullptr));
  EXPECT_LT(solve_and_measure_error(), kDirectError);
  // New values and a tiny right-hand side change nothing.
  check_petsc(MatScale(get_matrix(), 1e-60));
  check_petsc(VecScale(get_b(), 1e-60));
  EXPECT_LT(solve_and_measure_error(), kDirectError);
}

TEST_F(PcTypeTest, SolvesTheTransposedSystem) {
  create_direct_replacement(make_grid_matrix(20, 20, 0.5));
  check_petsc(KSPSolve(get_ksp(), get_b(), get_x()));
  check_petsc(MatMultTranspose(get_matrix(), get_x(), get_b()));
  check_petsc(KSPSolveTranspose(get_ksp(), get_b(), get_x()));
  EXPECT_LT(compute_max_error(), kDirectError);
}

TEST_F(PcTypeTest, LoosensTheToleranceOnlyForAFlexibleMethod) {
  const std::string options = "-advisor_config cg-jacobi -pc_advisor_rtol 1e-3";
  create_direct_replacement(make_grid_matrix(30, 30), options);
  EXPECT_GT(solve_and_measure_error(), 1e-5);
  create_direct_replacement(make_grid_matrix(30, 30), options + " -ksp_type cg -ksp_max_it 1");
  EXPECT_LT(solve_and_measure_error(), kDirectError);
}

TEST_F(PcTypeTest, ReportsAFailureForOneRightHandSideOnly) {
  for (const std::string method : {"preonly", "cg", "gmres"}) {
    create_direct_replacement(make_grid_matrix(10, 10), "-ksp_type " + method);
    VecHandle invalid_b;
    check_petsc(VecDuplicate(get_b(), invalid_b.get_address()));
    check_petsc(VecCopy(get_b(), invalid_b.get()));
    check_petsc(VecScale(invalid_b.get(), 1e300));
    check_petsc(VecScale(invalid_b.get(), 1e300));
    check_petsc(KSPSolve(get_ksp(), invalid_b.get(), get_x()));
    EXPECT_LT(get_reason(), 0);
    if (method == "preonly") {
      EXPECT_EQ(get_reason(), KSP_DIVERGED_PC_FAILED);
    }
    EXPECT_LT(solve_and_measure_error(), kDirectError);
  }
}

TEST_F(PcTypeTest, RejectsAQueryForTheFactor) {
  create_direct_replacement(make_grid_matrix(10, 10));
  check_petsc(KSPSetUp(get_ksp()));
  Mat factor = nullptr;
  EXPECT_THAT([&] { check_petsc(PCFactorGetMatrix(get_outer_pc(), &factor)); },
              ::testing::ThrowsMessage<worker::PetscException>(::testing::HasSubstr("inertia")));
}

TEST_F(PcTypeTest, LetsTheKspTypeSelectThePreconditioner) {
  create_system(make_grid_matrix(30, 30),
                "-pc_type advisor -pc_factor_mat_solver_type mumps -advisor_iterative_only");
  for (int solve = 0; solve < 2; ++solve) {
    expect_solved();
    check_petsc(KSPSetFromOptions(get_ksp()));
  }
  EXPECT_THAT(get_logged_candidates(solve::Action::done),
              ::testing::AllOf(::testing::SizeIs(2), ::testing::Each(::testing::Ne("own"))));
}

}  // namespace
}  // namespace solver_advisor::test
