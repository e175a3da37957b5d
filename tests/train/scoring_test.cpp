#include "train/scoring.hpp"

#include <cmath>

#include "train/synthetic_dataset.hpp"

namespace solver_advisor::train {
namespace {

using config::find_catalogue_index;
using ::testing::ElementsAre;
using ::testing::FieldsAre;

// The oracle takes 4 ms and the advice 2 ms. cg-jacobi is the oracle, lu-nd is 4 times slower,
// petsc-default fails, umfpack is stopped and klu is untimed.
Score score_candidates(const std::vector<const char*>& ids, bool includes_advice_time = false) {
  dataset::System system = test::make_synthetic_system(4000);
  system.advice_seconds = 2e-3;
  system.seconds[find_catalogue_index("umfpack")] = base::kInfinity;
  Selections selections;
  for (const char* id : ids) selections.candidate_indices.push_back(find_catalogue_index(id));
  return compute_score(dataset::SystemPointers(ids.size(), &system), selections,
                       includes_advice_time);
}

TEST(Score, ComputesMeanErrorSlowdownAndQuantile) {
  const Score score = score_candidates({"cg-jacobi", "lu-nd", "petsc-default", "klu"});
  EXPECT_NEAR(score.mean_error, (0 + 3 + 9 + 9) / 4.0, 1e-12);
  EXPECT_NEAR(score.geometric_mean_slowdown, std::pow(1 * 4 * 10 * 10, 0.25), 1e-12);
  EXPECT_DOUBLE_EQ(score.error_quantiles[0], 9);
}

TEST(Score, CapsStoppedAndUntimedWithoutCountingThemAsFailed) {
  const Score score =
      score_candidates({"petsc-default", "umfpack", "umfpack", "klu", "klu", "klu"});
  EXPECT_DOUBLE_EQ(score.mean_error, 9);
  EXPECT_DOUBLE_EQ(score.failure_rate, 1 / 6.0);
  EXPECT_DOUBLE_EQ(score.stopped_rate, 2 / 6.0);
  EXPECT_DOUBLE_EQ(score.untimed_rate, 3 / 6.0);
}

TEST(Score, IncludesAdviceTimeOnRequest) {
  EXPECT_NEAR(score_candidates({"cg-jacobi"}, /*includes_advice_time=*/true).mean_error, 0.5,
              1e-12);
}

TEST(PerformanceProfile, ExcludesSystemsAtSlowdownCap) {
  EXPECT_THAT(compute_performance_profile({10, 2}),
              ElementsAre(FieldsAre(1, 0), FieldsAre(2, 0), FieldsAre(2, 50), FieldsAre(10, 50)));
}

TEST(MostFrequentOracles, AreSortedByCountAndTruncated) {
  dataset::Dataset dataset;
  for (const double row_count : {100, 200, 4000})
    dataset.systems.push_back(test::make_synthetic_system(row_count));
  EXPECT_THAT(list_most_frequent_oracles(dataset, 5),
              ElementsAre(find_catalogue_index("lu-nd"), find_catalogue_index("cg-jacobi")));
  EXPECT_THAT(list_most_frequent_oracles(dataset, 1), ElementsAre(find_catalogue_index("lu-nd")));
}

}  // namespace
}  // namespace solver_advisor::train
