// Tests guard.hpp and distributed.hpp. Threads simulate the ranks.

#include <numeric>
#include <solver_advisor/guard.hpp>

#include "sparse/residual.hpp"
#include "support/thread_ranks.hpp"
#include "support/views.hpp"

namespace solver_advisor::test {
namespace {

// An application whose only preconditioner is Jacobi.
class AdaptiveSolverWrapper : public ::testing::Test {
 protected:
  static constexpr std::size_t kRowCount = 60;

  solver_advisor_outcome solve_with(AdaptiveSolver& solver) {
    return solver.solve(kRowCount, b_.data(), x_.data());
  }

  [[nodiscard]] double compute_residual() const {
    return sparse::ResidualEvaluator(matrix_).compute_residuals(x_, b_).unscaled;
  }

  sparse::Matrix matrix_ = make_grid_matrix(30, 2);
  Matrix view_ = make_view(matrix_);
  std::vector<double> b_ = std::vector<double>(kRowCount, 1);
  std::vector<double> x_ = std::vector<double>(kRowCount);
  SolverCallbacks callbacks_{.multiply =
                                 [&](const double* x, double* y) {
                                   sparse::multiply_vector(matrix_, {x, kRowCount}, {y, kRowCount});
                                 },
                             .set_up = [](const Recommendation* /*candidate*/) { return true; },
                             .precondition =
                                 [](const double* residual, double* correction) {
                                   for (std::size_t row = 0; row < kRowCount; ++row)
                                     correction[row] = residual[row] / 4;
                                   return true;
                                 }};
};

TEST_F(AdaptiveSolverWrapper, FallsBackAmongTheOfferedCandidates) {
  std::vector<std::string> attempted_ids;
  callbacks_.get_matrix = [&]() -> const Matrix& { return view_; };
  callbacks_.offers = [](const Recommendation& item) { return item.preconditioner == "jacobi"; };
  callbacks_.set_up = [&](const Recommendation* candidate) {
    attempted_ids.push_back(candidate->id);
    return attempted_ids.size() > 1;
  };
  AdaptiveSolver solver(callbacks_);
  solver.set_tolerances(1e-10);
  EXPECT_EQ(solve_with(solver), SOLVER_ADVISOR_CONVERGED);
  EXPECT_LE(compute_residual(), 1e-10);
  ASSERT_EQ(attempted_ids.size(), 2);
  EXPECT_EQ(solver.get_choice()->id, attempted_ids[1]);
  EXPECT_EQ(solver.get_choice()->preconditioner, "jacobi");
}

TEST_F(AdaptiveSolverWrapper, RunsTheApplicationsIteration) {
  std::optional<AdaptiveSolver> solver;
  std::int64_t iteration_count = 0;
  callbacks_.iterate = [&](const double* rhs, double* correction) {
    std::vector<double> residual(rhs, rhs + kRowCount);
    std::fill_n(correction, kRowCount, 0);
    do {
      for (std::size_t row = 0; row < kRowCount; ++row) correction[row] += residual[row] / 4;
      callbacks_.multiply(correction, residual.data());
      for (std::size_t row = 0; row < kRowCount; ++row) residual[row] = rhs[row] - residual[row];
      ++iteration_count;
    } while (solver->report_iteration(
        std::sqrt(std::inner_product(residual.begin(), residual.end(), residual.begin(), 0.0))));
    return true;
  };
  EXPECT_EQ(solve_with(solver.emplace(callbacks_)), SOLVER_ADVISOR_CONVERGED);
  EXPECT_LE(compute_residual(), 1e-8);
  EXPECT_EQ(solver->get_result().first, iteration_count);
  EXPECT_FALSE(solver->get_choice());
}

TEST_F(AdaptiveSolverWrapper, RethrowsTheExceptionOfACallback) {
  callbacks_.note = [](const char* /*line*/) { throw std::domain_error("from the application"); };
  AdaptiveSolver solver(callbacks_);
  EXPECT_THROW(solve_with(solver), std::domain_error);
}

TEST_F(AdaptiveSolverWrapper, NamesAMissingCallback) {
  callbacks_.multiply = nullptr;
  EXPECT_THAT([&] { AdaptiveSolver solver(callbacks_); },
              ::testing::ThrowsMessage<Error>(::testing::HasSubstr("multiply")));
}

class ThreadCommunicator final : public Communicator {
 public:
  explicit ThreadCommunicator(const solver_advisor_team& team)
      : Communicator(team.rank, team.ranks, team.ranks_on_node), threads_(team) {}

  void reduce_values(double* values, std::int64_t count, bool use_maximum) override {
    threads_.reduce(threads_.context, values, count, use_maximum ? 1 : 0);
  }
  void exchange_values(const double* send_buffer, const std::int64_t* send_counts,
                       double* receive_buffer, const std::int64_t* receive_counts) override {
    threads_.exchange(threads_.context, send_buffer, send_counts, receive_buffer, receive_counts);
  }

 private:
  solver_advisor_team threads_;
};

TEST(DistributedMatrixWrapper, HasTheFeaturesOfTheWholeMatrix) {
  const ThreadRanks threads(2, [](const solver_advisor_team& team) {
    // The matrix is {{3, 1}, {1, 5}}.
    const ThreadCommunicator communicator(team);
    const std::array offsets{0, 1};
    const int local_column = 0;
    const int other_column = 1 - team.rank;
    const double diagonal = 3 + 2 * team.rank;
    const double coupling = 1;
    const Matrix matrix =
        make_distributed_matrix<int>(communicator, 1, {offsets.data(), &local_column, &diagonal},
                                     {offsets.data(), &other_column, &coupling});
    EXPECT_DOUBLE_EQ(compute_features(matrix).at("frobenius_norm"), 6);
    EXPECT_FALSE(recommend(matrix).empty());
  });
}

}  // namespace
}  // namespace solver_advisor::test
