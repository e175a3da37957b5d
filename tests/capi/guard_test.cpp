// Tests the adaptive solver and distributed matrices through the C API. Threads simulate the ranks.

#include <solver_advisor/guard.h>

#include <array>
#include <cmath>
#include <cstring>
#include <map>
#include <numeric>

#include "features/features.hpp"
#include "solve/decision_log.hpp"
#include "sparse/residual.hpp"
#include "support/support.hpp"
#include "support/thread_ranks.hpp"

namespace solver_advisor::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

// Provides the callbacks of an application with two solvers: Gauss-Seidel for the iterative
// candidates, and Gaussian elimination for the direct ones.
class GuardTest : public ::testing::Test {
 protected:
  solver_advisor_outcome solve_system(const sparse::Matrix& matrix) {
    matrix_ = &matrix;
    b_ = sparse::ResidualEvaluator(matrix).make_random_rhs(1);
    x_.assign(b_.size(), 0);
    solver_advisor_guard* guard = nullptr;
    solver_advisor_outcome outcome = SOLVER_ADVISOR_UNSOLVED;
    status_ = solver_advisor_guard_create(&host_, nullptr, &guard);
    if (status_ == SOLVER_ADVISOR_OK)
      status_ = solver_advisor_guard_solve(guard, matrix.get_row_count(), b_.data(), x_.data(), 0,
                                           &outcome);
    solver_advisor_guard_destroy(guard);
    return outcome;
  }

  [[nodiscard]] double compute_relative_residual() const {
    return sparse::ResidualEvaluator(*matrix_).compute_residuals(x_, b_).unscaled;
  }

  static GuardTest& get_fixture(void* context) { return *static_cast<GuardTest*>(context); }

  static int multiply_matrix(void* context, const double* x, double* y) {
    const std::size_t row_count = get_fixture(context).b_.size();
    sparse::multiply_vector(*get_fixture(context).matrix_, {x, row_count}, {y, row_count});
    return 0;
  }

  static int set_up(void* context, const solver_advisor_ranking* ranking, int64_t position) {
    const char* method = "";
    if (ranking != nullptr) solver_advisor_ranking_method(ranking, position, &method);
    DenseMatrix& factors = get_fixture(context).factors_ = to_dense(*get_fixture(context).matrix_);
    const bool is_direct = std::strcmp(method, "direct") == 0;
    for (std::size_t pivot = 0; pivot < factors.size(); ++pivot) {
      for (std::size_t row = pivot + 1; row < factors.size(); ++row) {
        const double factor = factors[row][pivot] /= factors[pivot][pivot];
        for (std::size_t column = pivot + 1; is_direct && factor != 0 && column < factors.size();
             ++column)
          factors[row][column] -= factor * factors[pivot][column];
      }
    }
    return get_fixture(context).set_up_result_;
  }

  static int apply_preconditioner(void* context, const double* residual, double* z) {
    const DenseMatrix& factors = get_fixture(context).factors_;
    for (std::size_t row = 0; row < factors.size(); ++row)
      z[row] = residual[row] - std::inner_product(z, z + row, factors[row].begin(), 0.0);
    for (std::size_t row = factors.size(); row-- > 0;)
      z[row] = (z[row] - std::inner_product(z + row + 1, z + factors.size(),
                                            factors[row].data() + row + 1, 0.0)) /
               factors[row][row];
    return 0;
  }

  static int compute_ranking(void* context, const solver_advisor_request* request,
                             solver_advisor_ranking** ranking) {
    const auto& rows = get_fixture(context).matrix_->get_csr_view();
    solver_advisor_matrix* view = nullptr;
    solver_advisor_matrix_create_i32(
        rows.get_line_count(), rows.get_line_count(), std::ssize(rows.indices), rows.offsets.data(),
        rows.indices.data(), rows.values.data(), 0, SOLVER_ADVISOR_BY_ROWS, &view);
    const int status = solver_advisor_recommend(nullptr, view, request, ranking);
    solver_advisor_matrix_destroy(view);
    return -status;
  }

  static int append_log_line(void* context, const char* line) {
    get_fixture(context).log_ += std::string(line) + '\n';
    return 0;
  }

  const sparse::Matrix* matrix_ = nullptr;
  std::vector<double> b_;
  std::vector<double> x_;
  DenseMatrix factors_;
  int set_up_result_ = SOLVER_ADVISOR_DONE;
  solver_advisor_status status_ = SOLVER_ADVISOR_OK;
  std::string log_;
  solver_advisor_host host_{.size = sizeof host_,
                            .context = this,
                            .multiply = multiply_matrix,
                            .set_up = set_up,
                            .precondition = apply_preconditioner,
                            .advise = compute_ranking,
                            .note = append_log_line};
};

TEST_F(GuardTest, SolvesWithOnlyRequiredCallbacks) {
  host_.advise = nullptr;
  const sparse::Matrix matrix = make_grid_matrix(9, 9, 0.3);
  EXPECT_EQ(solve_system(matrix), SOLVER_ADVISOR_CONVERGED);
  EXPECT_LT(compute_relative_residual(), 1e-8);
  EXPECT_THAT(log_, HasSubstr("done own"));
}

// Returns a matrix with enough diagonal dominance for an iterative method to rank first.
sparse::Matrix make_dominant_matrix() {
  std::vector<sparse::Triplet> entries;
  for (int row = 0; row < 300; ++row) {
    entries.push_back({row, row, 30});
    for (const int offset : {1, 17, 71, 113}) entries.push_back({row, (row + offset) % 300, -1});
  }
  return sparse::assemble_matrix(300, 300, entries);
}

TEST_F(GuardTest, FallsBackAfterFalseConvergenceReport) {
  host_.iterate = [](void*, solver_advisor_guard* guard, const double*, double*) {
    int should_continue = 0;
    return -solver_advisor_guard_watch(guard, 1e-30, &should_continue);
  };
  const sparse::Matrix matrix = make_dominant_matrix();
  EXPECT_EQ(solve_system(matrix), SOLVER_ADVISOR_CONVERGED);
  EXPECT_LT(compute_relative_residual(), 1e-8);
  EXPECT_THAT(log_, HasSubstr("failed to reduce the true residual"));
}

TEST_F(GuardTest, AbortsStagnatingKrylovMethod) {
  host_.iterate = [](void*, solver_advisor_guard* guard, const double*, double*) {
    for (int should_continue = 1; should_continue != 0;)
      solver_advisor_guard_watch(guard, 1000, &should_continue);
    return 0;
  };
  const sparse::Matrix matrix = make_dominant_matrix();
  EXPECT_EQ(solve_system(matrix), SOLVER_ADVISOR_CONVERGED);
  EXPECT_THAT(log_, HasSubstr("more iterations"));
  EXPECT_LT(solve::parse_log(log_, "solver").back().iteration, 200);
}

TEST_F(GuardTest, ReportsUnsolvedIfEverySetupBreaksDown) {
  const sparse::Matrix matrix = make_grid_matrix(5, 5);
  set_up_result_ = SOLVER_ADVISOR_CANNOT;
  EXPECT_EQ(solve_system(matrix), SOLVER_ADVISOR_UNSOLVED);
  EXPECT_EQ(status_, SOLVER_ADVISOR_OK);
}

TEST_F(GuardTest, FailsIfCallbackReturnsError) {
  set_up_result_ = -7;
  solve_system(make_grid_matrix(5, 5));
  EXPECT_EQ(status_, SOLVER_ADVISOR_FAILED);
  EXPECT_THAT(solver_advisor_last_error(), AllOf(HasSubstr("`set_up`"), HasSubstr("-7")));
}

TEST_F(GuardTest, RejectsStructSizeZero) {
  host_.size = 0;
  solve_system(make_grid_matrix(5, 5));
  EXPECT_THAT(solver_advisor_last_error(), HasSubstr("sizeof"));
}

TEST_F(GuardTest, IgnoresMembersBeyondStructSize) {
  host_.size = offsetof(solver_advisor_host, diagonal);
  host_.row_norms = [](void*, double*) -> int { return SOLVER_ADVISOR_CANNOT; };
  // This member lies beyond `size`, so it must not be read.
  host_.diagonal = [](void*, double*) { return -1; };
  const sparse::Matrix matrix = make_dominant_matrix();
  EXPECT_EQ(solve_system(matrix), SOLVER_ADVISOR_CONVERGED);
  host_.size = sizeof host_;
  solve_system(matrix);
  EXPECT_THAT(solver_advisor_last_error(), HasSubstr("`diagonal`"));
}

TEST_F(GuardTest, LogsMissingAdviseCallback) {
  host_.advise = nullptr;
  solve_system(make_grid_matrix(3, 3));
  EXPECT_THAT(log_, HasSubstr("set_up own no advice: the application provides no `advise`"));
}

TEST_F(GuardTest, LogsApplicationReasonForMissingAdviceOnOneLine) {
  host_.advise = [](void*, const solver_advisor_request*, solver_advisor_ranking**) { return 0; };
  host_.get_no_advice_reason = [](void*, const char** reason) {
    *reason = "the operator is\nmatrix-free";
    return 0;
  };
  solve_system(make_grid_matrix(3, 3));
  EXPECT_THAT(log_, HasSubstr("set_up own no advice: the operator is matrix-free\n"));
}

TEST_F(GuardTest, RejectsNameWithSpace) {
  host_.name = "two words";
  solve_system(make_grid_matrix(3, 3));
  EXPECT_THAT(solver_advisor_last_error(), HasSubstr("`host->name` must be one word"));
}

// create_distributed_matrix() replaces this value by NaN, which sparse::Matrix cannot hold.
constexpr double kNanPlaceholder = 123;

// Distributes `matrix` with index base 1. The row count grows with the rank, and rank 0 has no rows
// if there are three or more ranks.
solver_advisor_status create_distributed_matrix(
    const sparse::Matrix& matrix, const solver_advisor_team& team,
    std::array<sparse::CompressedStorage<int64_t>, 2>& parts, solver_advisor_matrix** distributed) {
  const auto get_first_row = [&](int rank) {
    return rank == 1 && team.ranks > 2
               ? 0
               : matrix.get_row_count() * rank * rank / team.ranks / team.ranks;
  };
  const std::int64_t first_row = get_first_row(team.rank);
  const std::int64_t end_row = get_first_row(team.rank + 1);
  const auto& rows = matrix.get_csr_view();
  for (std::int64_t row = first_row; row <= end_row; ++row) {
    for (auto& part : parts) part.offsets.push_back(std::ssize(part.indices) + 1);
    for (std::int64_t entry = rows.begin(row); row < end_row && entry < rows.end(row); ++entry) {
      const bool is_local = rows.get_index(entry) >= first_row && rows.get_index(entry) < end_row;
      parts[is_local ? 0 : 1].indices.push_back(rows.get_index(entry) + 1 -
                                                (is_local ? first_row : 0));
      parts[is_local ? 0 : 1].values.push_back(
          rows.values[entry] == kNanPlaceholder ? base::kUnknown : rows.values[entry]);
    }
  }
  const auto& [diagonal_block, off_diagonal_block] = parts;
  return solver_advisor_matrix_create_shared_i64(
      &team, end_row - first_row, diagonal_block.offsets.data(), diagonal_block.indices.data(),
      diagonal_block.values.data(), off_diagonal_block.offsets.data(),
      off_diagonal_block.indices.data(), off_diagonal_block.values.data(), 1, distributed);
}

using FeatureValues = std::map<std::string, double>;

std::vector<FeatureValues> compute_features(int rank_count, const sparse::Matrix& matrix) {
  std::vector<FeatureValues> rank_features(rank_count);
  const ThreadRanks threads(rank_count, [&](const solver_advisor_team& team) {
    std::array<sparse::CompressedStorage<int64_t>, 2> parts;
    solver_advisor_matrix* distributed = nullptr;
    solver_advisor_features* features = nullptr;
    ASSERT_EQ(create_distributed_matrix(matrix, team, parts, &distributed), SOLVER_ADVISOR_OK)
        << solver_advisor_last_error();
    ASSERT_EQ(solver_advisor_features_compute(distributed, nullptr, SOLVER_ADVISOR_FEATURES_ADVICE,
                                              &features),
              SOLVER_ADVISOR_OK);
    for (const features::FeatureDefinition& definition : features::kDefinitions) {
      double value = 0;
      if (solver_advisor_features_value(features, definition.name, &value) == SOLVER_ADVISOR_OK)
        rank_features[team.rank][definition.name] = value;
    }
    solver_advisor_features_destroy(features);
    solver_advisor_matrix_destroy(distributed);
  });
  // docs/adaptive-solver.md states these counts.
  EXPECT_EQ(threads.get_exchange_count(), rank_count > 1 ? 3 : 0);
  EXPECT_EQ(threads.get_reduction_count(), rank_count > 1 ? 22 : 0);
  return rank_features;
}

// Returns a matrix with stored zeros and missing diagonal entries. The transposed counterpart of an
// entry can be equal, negated, different or absent.
sparse::Matrix make_irregular_matrix(int row_count) {
  base::Random random(row_count);
  std::map<std::pair<int, int>, double> entries;
  for (int index = 0; index < 4 * row_count; ++index) {
    const int row = index / 4;
    const int column = random.draw_integer(0, row_count - 1);
    const double value = random.draw_element({0.0, 1.0, -0.5, 2.0});
    entries[{row, column}] = value;
    if (random.draw_bernoulli(0.7))
      entries[{column, row}] = random.draw_element({value, -value, 0.25});
    if (row % 7 != 0) entries[{row, row}] = row % 5 == 0 ? -3 : 6;
  }
  std::vector<sparse::Triplet> triplets;
  triplets.reserve(entries.size());
  for (const auto& [coordinates, value] : entries)
    triplets.push_back({coordinates.first, coordinates.second, value});
  return sparse::assemble_matrix(row_count, row_count, triplets);
}

TEST(DistributedMatrix, MatchesSerialFeaturesUpToSampledStage) {
  for (const sparse::Matrix& matrix :
       {make_irregular_matrix(9), make_irregular_matrix(700), make_grid_matrix(40, 40, 0.25)}) {
    const FeatureValues serial = compute_features(1, matrix).front();
    for (int rank_count = 2; rank_count <= 8; ++rank_count) {
      const std::vector<FeatureValues> rank_features = compute_features(rank_count, matrix);
      EXPECT_THAT(rank_features, ::testing::Each(rank_features.front()));
      for (const auto& [feature, stage, name, stage_name] : features::kDefinitions) {
        if (stage > features::Stage::sampled) continue;
        EXPECT_NEAR(rank_features.front().at(name), serial.at(name),
                    1e-10 * std::abs(serial.at(name)) + 1e-13)
            << name << " on " << rank_count << " ranks";
      }
    }
  }
}

TEST(DistributedMatrix, ApproximatesSerialGraphFeatures) {
  const sparse::Matrix matrix = make_grid_matrix(60, 60);
  const FeatureValues serial = compute_features(1, matrix).front();
  const FeatureValues distributed = compute_features(4, matrix).front();
  for (const char* name : {"graph_depth", "widest_level", "level_fill"})
    EXPECT_NEAR(std::log(distributed.at(name) / serial.at(name)), 0, 0.5) << name;
}

TEST(DistributedMatrix, PropagatesErrorToAllRanks) {
  const sparse::Matrix matrix = to_sparse({{1, 0, 0}, {0, 1, 0}, {0, 0, kNanPlaceholder}});
  const ThreadRanks threads(3, [&](const solver_advisor_team& team) {
    std::array<sparse::CompressedStorage<int64_t>, 2> parts;
    solver_advisor_matrix* distributed = nullptr;
    EXPECT_EQ(create_distributed_matrix(matrix, team, parts, &distributed),
              SOLVER_ADVISOR_INVALID_MATRIX);
    EXPECT_THAT(solver_advisor_last_error(),
                AllOf(HasSubstr("rank 2"), HasSubstr("row 2, column 2"), HasSubstr("nan")));
  });
}

}  // namespace
}  // namespace solver_advisor::test
