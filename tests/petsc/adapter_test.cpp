#include <solver_advisor/petsc.h>

#include <solver_advisor/solver_advisor.hpp>

#include "petsc/petsc_system.hpp"
#include "sparse/residual.hpp"
#include "spmv/generator.hpp"
#include "spmv/sample.hpp"
#include "support/support.hpp"

namespace solver_advisor::worker {
namespace {

using ::testing::HasSubstr;

class AdapterTest : public ::testing::Test {
 protected:
  void SetUp() override {
    check_petsc(PetscOptionsClear(nullptr));
    check_petsc(KSPCreate(PETSC_COMM_SELF, ksp_.get_address()));
    check_petsc(KSPSetOptionsPrefix(get_ksp(), "p_"));
    check_petsc(KSPSetTolerances(get_ksp(), 1e-9, PETSC_DEFAULT, PETSC_DEFAULT, 777));
  }

  [[nodiscard]] KSP get_ksp() const { return ksp_.get(); }

  // Returns the true relative residual.
  double configure_and_solve(const sparse::Matrix& matrix, const char* user_options = "") {
    check_petsc(PetscOptionsInsertString(nullptr, user_options));
    PetscSystem& system =
        *systems_.emplace_back(std::make_unique<PetscSystem>(matrix.get_csr_view()));
    check_petsc(solver_advisor_petsc_configure(get_ksp(), system.get_matrix(), nullptr));
    check_petsc(KSPSolve(get_ksp(), system.get_b(), system.get_x()));
    return sparse::ResidualEvaluator(matrix)
        .compute_residuals(system.get_x_values(), system.get_b_values())
        .unscaled;
  }

  [[nodiscard]] std::string get_method_types() const {
    KSPType method = nullptr;
    PCType preconditioner = nullptr;
    PC pc = nullptr;
    check_petsc(KSPGetType(get_ksp(), &method));
    check_petsc(KSPGetPC(get_ksp(), &pc));
    check_petsc(PCGetType(pc, &preconditioner));
    return std::string(method) + " " + preconditioner;
  }

  [[nodiscard]] PetscInt get_iteration_limit() const {
    PetscInt limit = 0;
    check_petsc(KSPGetTolerances(get_ksp(), nullptr, nullptr, nullptr, &limit));
    return limit;
  }

 private:
  std::vector<std::unique_ptr<PetscSystem>> systems_;
  PetscHandle<KSP, KSPDestroy> ksp_;
};

std::string get_all_options() {
  char* options = nullptr;
  check_petsc(PetscOptionsGetAll(nullptr, &options));
  std::string text = options;
  check_petsc(PetscFree(options));
  return text;
}

TEST(SpmvAdapterTest, MatchesTheArrayPredictionAndPetscsInodeCount) {
  int inode_matrix_count = 0;
  for (std::uint64_t seed = 1; seed <= 66; ++seed) {
    const spmv::Pattern pattern = spmv::generate_pattern_of_size(seed, 30'000).pattern;
    const PetscSystem system(pattern.get_view(), pattern.column_count);
    solver_advisor_spmv_time* time = nullptr;
    check_petsc(solver_advisor_petsc_spmv_predict(system.get_matrix(), nullptr, &time));
    EXPECT_EQ(detail::consume_spmv_time(time).seconds,
              predict_spmv(pattern.get_row_count(), pattern.column_count, pattern.get_entry_count(),
                           pattern.offsets.data(), pattern.indices.data())
                  .seconds);

    PetscInt inode_count = 0;
    PetscInt* sizes = nullptr;
    check_petsc(MatInodeGetInodeSizes(system.get_matrix(), &inode_count, &sizes, nullptr));
    const spmv::Sample sample = spmv::sample_matrix(pattern.get_view(), pattern.column_count);
    if (std::abs(sample.inodes_per_row - 0.8) < 0.05) continue;
    EXPECT_EQ(sample.uses_inodes, sizes != nullptr) << seed;
    if (sizes == nullptr) continue;
    ++inode_matrix_count;
    EXPECT_NEAR(sample.inodes_per_row, static_cast<double>(inode_count) / pattern.get_row_count(),
                0.1)
        << seed;
  }
  EXPECT_GT(inode_matrix_count, 10);
}

TEST_F(AdapterTest, SolvesASystemWithAZeroOnTheDiagonal) {
  EXPECT_LT(configure_and_solve(test::to_sparse({{2, 0, 1}, {0, 3, 1}, {1, -1, 0}})), 1e-9);
}

TEST_F(AdapterTest, AppliesTheBestRecommendationWithoutModifyingTheDatabase) {
  const sparse::Matrix matrix = test::make_grid_matrix(60, 60);
  EXPECT_LT(configure_and_solve(matrix), 1e-9);
  EXPECT_EQ(get_all_options(), "");

  const PetscSystem system(matrix.get_csr_view());
  solver_advisor_ranking* ranking = nullptr;
  const char* options = nullptr;
  check_petsc(solver_advisor_petsc_recommend(system.get_matrix(), "p_", nullptr, &ranking));
  ASSERT_EQ(solver_advisor_ranking_options(ranking, 0, &options), SOLVER_ADVISOR_OK);
  EXPECT_THAT(options, HasSubstr("-p_ksp_type " +
                                 get_method_types().substr(0, get_method_types().find(' '))));
  EXPECT_THAT(options,
              HasSubstr("-p_pc_type" + get_method_types().substr(get_method_types().find(' '))));
  solver_advisor_ranking_destroy(ranking);
}

TEST_F(AdapterTest, SelectsAMethodForTheUsersPcType) {
  EXPECT_LT(configure_and_solve(test::make_grid_matrix(40, 40), "-p_pc_type icc -p_ksp_max_it 555"),
            1e-9);
  EXPECT_EQ(get_method_types(), "cg icc");
  EXPECT_EQ(get_iteration_limit(), 555);
  EXPECT_THAT(get_all_options(),
              ::testing::AllOf(HasSubstr("-p_pc_type icc"), ::testing::Not(HasSubstr("ksp_type"))));
}

TEST_F(AdapterTest, ReadsTheRequestFromAdvisorOptions) {
  EXPECT_LT(configure_and_solve(test::make_grid_matrix(40, 40), "-p_advisor_right_hand_sides 500"),
            1e-9);
  EXPECT_THAT(get_method_types(), ::testing::StartsWith("richardson"));
  EXPECT_LT(configure_and_solve(test::make_grid_matrix(40, 40), "-p_advisor_iterative_only"), 1e-9);
  EXPECT_THAT(get_method_types(), ::testing::StartsWith("cg"));
  PetscReal rtol = 0;
  check_petsc(KSPGetTolerances(get_ksp(), &rtol, nullptr, nullptr, nullptr));
  EXPECT_EQ(rtol, 1e-9);
  EXPECT_ANY_THROW(
      configure_and_solve(test::make_grid_matrix(40, 40), "-p_advisor_memory_limit 10"));
}

TEST_F(AdapterTest, AppliesOnlyTheUsersOptionsIfNoCandidateMatches) {
  EXPECT_LT(configure_and_solve(test::make_grid_matrix(20, 20), "-p_ksp_type lgmres"), 1e-7);
  EXPECT_EQ(get_method_types(), "lgmres ilu");
}

TEST_F(AdapterTest, ResetsThePreviousConfiguration) {
  EXPECT_LT(configure_and_solve(test::make_grid_matrix(30, 30, 0.3),
                                "-p_pc_type lu -p_ksp_type richardson"),
            1e-9);
  EXPECT_LT(get_iteration_limit(), 777);
  check_petsc(PetscOptionsClear(nullptr));
  EXPECT_LT(configure_and_solve(test::make_grid_matrix(30, 30, 0.3), "-p_ksp_type bcgs"), 1e-8);
  EXPECT_EQ(get_iteration_limit(), 777);
  check_petsc(PetscOptionsClear(nullptr));
  EXPECT_LT(configure_and_solve(test::make_grid_matrix(30, 30), "-p_ksp_type cg"), 1e-9);
  check_petsc(PetscOptionsClear(nullptr));
  EXPECT_LT(
      configure_and_solve(test::make_grid_matrix(30, 30), "-p_ksp_type richardson -p_pc_type lu"),
      1e-9);
  check_petsc(PetscOptionsClear(nullptr));
  EXPECT_LT(configure_and_solve(test::make_grid_matrix(30, 30), "-p_ksp_type lgmres"), 1e-7);
  EXPECT_EQ(get_method_types(), "lgmres ilu");
}

TEST_F(AdapterTest, KeepsTheUsersPcSide) {
  EXPECT_LT(configure_and_solve(test::make_grid_matrix(30, 30), "-p_ksp_pc_side right"), 1e-8);
}

TEST_F(AdapterTest, RejectsInvalidInputWithoutModifyingTheKsp) {
  const auto get_configure_error = [&](Mat matrix) -> std::string {
    try {
      check_petsc(solver_advisor_petsc_configure(get_ksp(), matrix, nullptr));
    } catch (const std::exception& error) {
      return error.what();
    }
    return "no error";
  };
  const PetscSystem empty_row(test::to_sparse({{1, 1}, {0, 0}}).get_csr_view());
  EXPECT_THAT(get_configure_error(empty_row.get_matrix()), HasSubstr("row 1 (counted from 0)"));
  PetscHandle<Mat, MatDestroy> dense;
  check_petsc(MatCreateSeqDense(PETSC_COMM_SELF, 2, 2, nullptr, dense.get_address()));
  EXPECT_THAT(get_configure_error(dense.get()), HasSubstr("not seqdense"));
  EXPECT_THAT(get_configure_error(nullptr), HasSubstr("NULL"));
  const PetscSystem valid_system(test::make_grid_matrix(2, 1).get_csr_view());
  check_petsc(KSPSetOperators(get_ksp(), dense.get(), valid_system.get_matrix()));
  EXPECT_THAT(get_configure_error(valid_system.get_matrix()),
              HasSubstr("separate preconditioning matrix"));
  KSPType type = nullptr;
  check_petsc(KSPGetType(get_ksp(), &type));
  EXPECT_EQ(type, nullptr);
}

}  // namespace
}  // namespace solver_advisor::worker

int main(int argc, char** argv) {
  ::testing::InitGoogleTest(&argc, argv);
  solver_advisor::worker::initialise_petsc();
  const int exit_code = RUN_ALL_TESTS();
  return PetscFinalize() != 0 ? 1 : exit_code;
}
