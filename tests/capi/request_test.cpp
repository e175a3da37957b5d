#include <cmath>

#include "test_helpers.hpp"

namespace solver_advisor::test {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;

std::string get_ranking_error(const Request& request) {
  return get_api_error(SOLVER_ADVISOR_INVALID_ARGUMENT,
                       [&] { return rank_test_matrix(request, 0.4); });
}

TEST(RequestApi, ExcludesExternalPackagesByDefault) {
  for (const Recommendation& candidate : rank_test_matrix())
    EXPECT_THAT(candidate.options,
                Not(::testing::ContainsRegex("hypre|solver_type|ordering_type amd")));
}

TEST(RequestApi, IncludesOnlyDeclaredPackages) {
  EXPECT_THAT(
      get_ids(rank_test_matrix(Request().packages("SuiteSparse,hypre"))),
      AllOf(::testing::IsSupersetOf({"cholmod", "cg-boomeramg-hmis"}), Not(Contains("mumps-lu"))));
}

TEST(RequestApi, IterativeOnlyExcludesDirectSolvers) {
  for (const Recommendation& candidate : rank_test_matrix(Request().iterative_only()))
    EXPECT_NE(candidate.method, "direct");
}

TEST(RequestApi, RightHandSideCountScalesPredictedTime) {
  EXPECT_GT(rank_test_matrix(Request().iterative_only().right_hand_sides(1000)).front().seconds,
            100 * rank_test_matrix(Request().iterative_only()).front().seconds);
}

TEST(RequestApi, TopTruncatesRanking) {
  EXPECT_THAT(get_ids(rank_test_matrix(Request().top(1))),
              ::testing::ElementsAre(rank_test_matrix().front().id));
}

TEST(RequestApi, RankCountExcludesSequentialCandidates) {
  EXPECT_THAT(get_ids(rank_test_matrix(Request().ranks(4))),
              AllOf(Not(Contains("bcgs-ilu0")), Contains("bcgs-bjacobi-ilu0")));
}

TEST(RequestApi, DeclaredDefinitenessEnablesCgOnNearlySymmetricMatrix) {
  EXPECT_THAT(get_ids(rank_test_matrix({}, 1e-9)), Not(Contains("cg-jacobi")));
  EXPECT_THAT(get_ids(rank_test_matrix(Request().structure("Definite"), 1e-9)),
              Contains("cg-jacobi"));
}

TEST(RequestApi, RejectsDeclaredSymmetryOfNonsymmetricMatrix) {
  EXPECT_THAT(get_ranking_error(Request().structure("symmetric")), HasSubstr("symmetric"));
}

TEST(RequestApi, RejectsMemoryLimitThatExcludesEveryCandidate) {
  EXPECT_THAT(get_ranking_error(Request().memory_limit(10)),
              ::testing::ContainsRegex("memory.limit"));
}

TEST(RequestApi, SelectsPaperMethodWithAndWithoutHints) {
  for (const char* method : {"paper", "paper-advanced"}) {
    Request request;
    request.method(method);
    EXPECT_THAT(rank_test_matrix(request).front().reason, HasSubstr("vote"));
    EXPECT_THAT(rank_test_matrix(request.hint("dimensions", 2)).front().reason, HasSubstr("vote"));
  }
}

TEST(RequestApi, NamesInvalidValueInErrorMessage) {
  const auto get_message = [](auto setter, auto value) {
    return get_api_error(SOLVER_ADVISOR_INVALID_ARGUMENT, [&] { (Request().*setter)(value); });
  };
  EXPECT_THAT(get_message(&Request::ranks, 0), HasSubstr("0"));
  EXPECT_THAT(get_message(&Request::right_hand_sides, -1), HasSubstr("-1"));
  EXPECT_THAT(get_message(&Request::memory_limit, NAN), HasSubstr("nan"));
  EXPECT_THAT(get_message(&Request::tolerance, NAN), HasSubstr("nan"));
  EXPECT_THAT(get_message(&Request::structure, "spd"), HasSubstr("spd"));
  EXPECT_THAT(get_message(&Request::prefix, "a; b"), HasSubstr("a; b"));
}

TEST(RequestApi, FailedSetterLeavesRequestUnchanged) {
  Request request;
  request.packages("mumps");
  EXPECT_EQ(solver_advisor_request_set_packages(request.get(), "hypre pardiso"),
            SOLVER_ADVISOR_INVALID_ARGUMENT);
  EXPECT_EQ(get_ids(rank_test_matrix(request)),
            get_ids(rank_test_matrix(Request().packages("mumps"))));
}

}  // namespace
}  // namespace solver_advisor::test
