#include "collect/candidate_selection.hpp"

#include "features/extract.hpp"
#include "support/support.hpp"

namespace solver_advisor::collect {
namespace {

using test::make_grid_matrix;
using ::testing::AnyOf;
using ::testing::Contains;
using ::testing::ContainsRegex;
using ::testing::IsSupersetOf;
using ::testing::Not;

struct OrderOptions {
  std::string packages = "hypre mumps suitesparse superlu";
  double nonzero_count = 0;
  std::string first_choice_id;
};

std::vector<std::string> list_ordered_ids(const sparse::Matrix& matrix,
                                          const OrderOptions& options = {}) {
  advise::Request request;
  request.set_packages(options.packages);
  const advise::ApplicabilityFilter filter(
      features::extract_features(matrix, features::Stage::graph), request);
  std::vector<std::string> ids;
  for (const config::CatalogueEntry* candidate :
       order_candidates_for_timing(config::get_built_in_catalogue(), filter, options.nonzero_count,
                                   1, options.first_choice_id))
    ids.push_back(candidate->id);
  return ids;
}

TEST(TimingOrder, IncludesCholeskyAndCgForAnSpdMatrix) {
  EXPECT_THAT(list_ordered_ids(make_grid_matrix(5, 5)),
              IsSupersetOf({"cholmod", "cg-icc0", "cg-boomeramg"}));
}

TEST(TimingOrder, ExcludesCandidatesWhosePackageIsMissing) {
  EXPECT_THAT(list_ordered_ids(make_grid_matrix(5, 5), {.packages = ""}),
              Not(Contains(AnyOf("cholmod", "cg-boomeramg", "lu-amd", "diagonal"))));
}

TEST(TimingOrder, ExcludesSymmetricMethodsForANonsymmetricMatrix) {
  EXPECT_THAT(list_ordered_ids(make_grid_matrix(5, 5, 1e-6)),
              Not(Contains(ContainsRegex("^(cg-|chol|minres|mumps-ldlt)"))));
}

TEST(TimingOrder, ToleratesAsymmetryAtRoundingLevel) {
  EXPECT_THAT(list_ordered_ids(make_grid_matrix(5, 5, 1e-16)), Contains("cholmod"));
}

TEST(TimingOrder, IncludesCgButNotCholeskyForANegativeDefiniteMatrix) {
  const std::vector<std::string> ids = list_ordered_ids(make_grid_matrix(5, 5, 0, -1));
  EXPECT_THAT(ids, Contains("cg-jacobi"));
  EXPECT_THAT(ids, Not(Contains(AnyOf("cholmod", "cg-icc0"))));
}

TEST(TimingOrder, RequiresPivotingForASaddlePointMatrix) {
  const std::vector<std::string> ids = list_ordered_ids(test::to_sparse({{1, 1}, {1, 0}}));
  EXPECT_THAT(ids, IsSupersetOf({"mumps-ldlt", "umfpack", "minres-none"}));
  EXPECT_THAT(ids, Not(Contains(ContainsRegex("^(cg-|lu-)|ilu[0-9]|amg|sor"))));
}

TEST(TimingOrder, HasFewerCandidatesForLargerMatrices) {
  const auto count_candidates = [](double nonzero_count) {
    return list_ordered_ids(make_grid_matrix(5, 5),
                            {.packages = "", .nonzero_count = nonzero_count})
        .size();
  };
  EXPECT_GT(count_candidates(9e4), count_candidates(2e5));
  EXPECT_GT(count_candidates(2e5), count_candidates(2e6));
}

TEST(TimingOrder, IncludesPetscDefaultAtEverySize) {
  EXPECT_THAT(list_ordered_ids(make_grid_matrix(5, 5), {.nonzero_count = 1e9}),
              Contains("petsc-default"));
}

TEST(TimingOrder, StartsWithTheModelsFirstChoice) {
  EXPECT_EQ(list_ordered_ids(make_grid_matrix(5, 5), {.first_choice_id = "gmres-none"}).at(0),
            "gmres-none");
}

TEST(LoadCandidates, PromotesSelectedCandidatesToTheShortlist) {
  CollectOptions options;
  options.candidate_ids = {"gmres-none", "lu-nd"};
  const std::vector<config::CatalogueEntry> candidates = load_candidates(options);
  ASSERT_EQ(candidates.size(), 2);
  EXPECT_EQ(candidates[0].id, "gmres-none");
  EXPECT_EQ(candidates[0].tier, config::Tier::shortlist);
}

}  // namespace
}  // namespace solver_advisor::collect
