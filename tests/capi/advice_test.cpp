#include <algorithm>
#include <array>
#include <cfenv>
#include <thread>

#include "io/files.hpp"
#include "test_helpers.hpp"

namespace solver_advisor::test {
namespace {

using ::testing::HasSubstr;

Recommendation find_recommendation(const std::vector<Recommendation>& ranking, const char* id) {
  return ranking.at(std::ranges::find(ranking, id, &Recommendation::id) - ranking.begin());
}

TEST(AdviceApi, AppliesPrefixAndToleranceToOptionsString) {
  const auto ranking = rank_test_matrix(Request().prefix("p_").tolerance(1e-6));
  EXPECT_EQ(find_recommendation(ranking, "cg-icc1").options,
            "-p_ksp_type cg -p_ksp_norm_type unpreconditioned -p_pc_type icc -p_pc_factor_levels 1 "
            "-p_pc_factor_shift_type nonzero -p_ksp_rtol 1e-06");
}

TEST(AdviceApi, ReturnsComponentsOfConfiguration) {
  const Recommendation candidate = find_recommendation(rank_test_matrix(), "cg-icc1");
  EXPECT_EQ(candidate.method, "cg");
  EXPECT_EQ(candidate.preconditioner, "icc");
  EXPECT_THAT(candidate.parameters, ::testing::Contains(::testing::Pair("pc_factor_levels", "1")));
}

TEST(AdviceApi, DescribesMatrixInReason) {
  EXPECT_THAT(find_recommendation(rank_test_matrix(), "cg-icc1").reason,
              ::testing::ContainsRegex("symmetric.*positive diagonal"));
}

TEST(AdviceApi, RanksHighRiskCandidateLast) {
  const auto ranking = rank_test_matrix();
  EXPECT_LT(ranking.front().risk, ranking.back().risk);
}

TEST(AdviceApi, ReturnsConsistentCostEstimates) {
  const Recommendation best = rank_test_matrix(Request().iterative_only()).front();
  EXPECT_FALSE(best.unfamiliar);
  EXPECT_GT(best.setup_seconds, 0);
  EXPECT_LT(best.setup_seconds, best.seconds);
  EXPECT_LT(best.seconds_low, best.seconds);
  EXPECT_LT(best.seconds, best.seconds_high);
  EXPECT_GT(best.memory_low, 0);
  EXPECT_LT(best.memory_low, best.memory);
  EXPECT_LT(best.memory, best.memory_high);
  EXPECT_GT(best.iterations, 3);
  EXPECT_GT(best.memory, 1000);
}

TEST(AdviceApi, RankingOutlivesModelAndMatrix) {
  solver_advisor_ranking* ranking = nullptr;
  const char* const model_path = SOLVER_ADVISOR_FIXTURES "/format-2.model";
  const auto expected = recommend(make_view(make_test_matrix()), {}, Model(model_path));
  ASSERT_EQ(solver_advisor_recommend(Model(model_path).get(), make_view(make_test_matrix()).get(),
                                     nullptr, &ranking),
            SOLVER_ADVISOR_OK);
  const char* reason = nullptr;
  ASSERT_EQ(solver_advisor_ranking_reason(ranking, 1, &reason), SOLVER_ADVISOR_OK);
  EXPECT_EQ(reason, expected.at(1).reason);
  solver_advisor_ranking_destroy(ranking);
}

TEST(AdviceApi, RejectsRectangularMatrix) {
  const sparse::Matrix matrix = to_sparse({{1, 0, 0}, {0, 0, 1}});
  EXPECT_THAT(
      get_api_error(SOLVER_ADVISOR_INVALID_MATRIX, [&] { return recommend(make_view(matrix)); }),
      HasSubstr("square"));
}

TEST(AdviceApi, RejectsMalformedModelFile) {
  const TemporaryDirectory directory;
  io::write_file(directory / "malformed", "text");
  EXPECT_THAT(
      get_api_error(SOLVER_ADVISOR_INVALID_MODEL, [&] { return Model(directory / "malformed"); }),
      HasSubstr("not a model"));
}

TEST(AdviceApi, RejectsNullArguments) {
  solver_advisor_ranking* ranking = nullptr;
  EXPECT_EQ(solver_advisor_recommend(nullptr, nullptr, nullptr, &ranking),
            SOLVER_ADVISOR_INVALID_ARGUMENT);
  EXPECT_THAT(solver_advisor_last_error(), HasSubstr("`matrix` is NULL"));
  EXPECT_EQ(
      solver_advisor_recommend(nullptr, make_view(make_test_matrix()).get(), nullptr, nullptr),
      SOLVER_ADVISOR_INVALID_ARGUMENT);
}

TEST(AdviceApi, FailedGetterLeavesOutputUnchanged) {
  auto* const ranking = detail::call_for_result<solver_advisor_ranking*>(
      solver_advisor_recommend, nullptr, make_view(make_test_matrix()).get(), nullptr);
  const char* output = "unchanged";
  EXPECT_EQ(solver_advisor_ranking_options(ranking, 1000, &output),
            SOLVER_ADVISOR_INVALID_ARGUMENT);
  EXPECT_THAT(solver_advisor_last_error(), HasSubstr("`position` is 1000"));
  EXPECT_EQ(solver_advisor_ranking_options(nullptr, 0, &output), SOLVER_ADVISOR_INVALID_ARGUMENT);
  EXPECT_EQ(solver_advisor_ranking_parameter(ranking, 0, 0, &output, nullptr),
            SOLVER_ADVISOR_INVALID_ARGUMENT);
  EXPECT_STREQ(output, "unchanged");
  solver_advisor_ranking_destroy(ranking);
}

TEST(AdviceApi, PreservesFloatingPointEnvironment) {
  const sparse::Matrix matrix = make_test_matrix();
  std::feclearexcept(FE_ALL_EXCEPT);
  std::fesetround(FE_UPWARD);
  const std::size_t candidate_count = recommend(make_view(matrix)).size();
  EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT), 0);
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_GT(candidate_count, 0);
}

TEST(AdviceApi, ThreadsCanShareMatrix) {
  const sparse::Matrix matrix = make_test_matrix(0.2);
  const Matrix view = make_view(matrix);
  std::array<std::vector<std::string>, 4> results;
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (auto& result : results) threads.emplace_back([&] { result = get_ids(recommend(view)); });
  }
  EXPECT_THAT(results, ::testing::Each(get_ids(recommend(view))));
}

}  // namespace
}  // namespace solver_advisor::test
