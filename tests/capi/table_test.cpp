#include <solver_advisor/learn.h>

#include <cmath>
#include <string>

#include "test_helpers.hpp"

namespace solver_advisor::test {
namespace {

class TableApi : public ::testing::Test {
 protected:
  solver_advisor_status record_solve(const sparse::Matrix& matrix, const char* solver_name,
                                     double seconds, bool has_converged = true) {
    return solver_advisor_table_record(table_.get(), make_view(matrix).get(), solver_name, 1e-6,
                                       seconds, has_converged ? 1 : 0);
  }

  // Records synthetic times: "=Band, LU" is fastest below 400 rows, and "PCG" requires symmetry.
  void record_synthetic_times() {
    for (int side_length = 6; side_length < 60; side_length += 3) {
      const bool is_symmetric = side_length % 2 == 0;
      const sparse::Matrix grid =
          make_grid_matrix(side_length, side_length, is_symmetric ? 0 : 0.3);
      detail::check(record_solve(grid, "=Band, LU", 1e-7 * std::pow(side_length, 4)));
      detail::check(record_solve(grid, "V-cycle", 4e-5 * side_length * side_length));
      detail::check(record_solve(grid, "PCG", 1, is_symmetric));
    }
    table_.reset();
  }

  TemporaryDirectory directory_;
  std::string table_path_ = directory_ / "times.csv";
  std::string model_path_ = directory_ / "times.model";
  detail::UniqueHandle<solver_advisor_table> table_{
      detail::call_for_result<solver_advisor_table*>(solver_advisor_table_open,
                                                     table_path_.c_str()),
      solver_advisor_table_destroy};
};

TEST_F(TableApi, RejectsNegativeSeconds) {
  EXPECT_EQ(record_solve(make_test_matrix(), "PCG", -1), SOLVER_ADVISOR_INVALID_ARGUMENT);
}

TEST_F(TableApi, RejectsSecondWriter) {
  solver_advisor_table* second_table = nullptr;
  EXPECT_EQ(solver_advisor_table_open(table_path_.c_str(), &second_table), SOLVER_ADVISOR_FAILED);
}

TEST_F(TableApi, TrainingRejectsTableAsModelPath) {
  EXPECT_EQ(solver_advisor_train(table_path_.c_str(), table_path_.c_str()),
            SOLVER_ADVISOR_INVALID_ARGUMENT);
}

TEST_F(TableApi, TrainedModelRanksCustomSolversByName) {
  record_synthetic_times();
  const auto thread_count = count_threads();
  detail::check(solver_advisor_train(table_path_.c_str(), model_path_.c_str()));
  EXPECT_EQ(count_threads(), thread_count);

  const Model model(model_path_);
  const auto rank_grid = [&](int side_length, double convection) {
    return recommend(make_view(make_grid_matrix(side_length, side_length, convection)),
                     Request().tolerance(1e-6), model);
  };
  EXPECT_THAT(get_ids(rank_grid(10, 0)), ::testing::ElementsAre("=Band, LU", "V-cycle", "PCG"));
  const auto large_ranking = rank_grid(70, 0.3);
  ASSERT_THAT(get_ids(large_ranking), ::testing::ElementsAre("V-cycle", "=Band, LU"));
  EXPECT_EQ(large_ranking[0].options, "");
  EXPECT_NEAR(large_ranking[0].seconds, 0.196, 0.07);
  EXPECT_TRUE(std::isnan(large_ranking[0].memory));
}

}  // namespace
}  // namespace solver_advisor::test
