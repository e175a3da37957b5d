#include "train/recommendation.hpp"

#include "support/support.hpp"

namespace solver_advisor::train {
namespace {

// Returns a dataset of one system with an oracle of 1 second at index 0. Indices 1 to 3 are the
// selections of make_comparison().
dataset::Dataset make_dataset_with_times(double shipped_seconds, double fixed_seconds,
                                         double custom_seconds) {
  return {.systems = {{.seconds = {1, shipped_seconds, fixed_seconds, custom_seconds},
                       .attempts = std::vector<dataset::Attempt>(4)}}};
}

Comparison make_comparison() {
  return {.custom_model = Selections{"custom", {3}},
          .shipped_model = Selections{"shipped", {1}},
          .best_single_candidate = {"fixed", {2}}};
}

Recommendation recommend_for_times(double shipped_seconds, double fixed_seconds,
                                   double custom_seconds) {
  return recommend_strategy(make_dataset_with_times(shipped_seconds, fixed_seconds, custom_seconds),
                            make_comparison());
}

TEST(Recommendation, SelectsStrategyWithLowestSlowdown) {
  EXPECT_EQ(recommend_for_times(1.1, 2, 2).strategy, Strategy::shipped_model);
  EXPECT_EQ(recommend_for_times(2, 1.1, 2).strategy, Strategy::fixed_candidate);
  EXPECT_EQ(recommend_for_times(2, 2, 1.1).strategy, Strategy::custom_model);
  EXPECT_FALSE(recommend_for_times(2, 2, 1.1).is_tie);
}

TEST(Recommendation, PrefersSimplerStrategyWithinTieMargin) {
  EXPECT_EQ(recommend_for_times(1.02, 1.01, 1).strategy, Strategy::shipped_model);
  EXPECT_EQ(recommend_for_times(1.04, 1.02, 1).strategy, Strategy::fixed_candidate);
  EXPECT_TRUE(recommend_for_times(1.04, 1.02, 1).is_tie);
}

TEST(Recommendation, WidensTieMarginToRepeatError) {
  dataset::Dataset dataset = make_dataset_with_times(1.1, 2, 1);
  EXPECT_EQ(recommend_strategy(dataset, make_comparison()).strategy, Strategy::custom_model);
  dataset.systems[0].repeat_error = 0.2;
  EXPECT_EQ(recommend_strategy(dataset, make_comparison()).strategy, Strategy::shipped_model);
}

TEST(Recommendation, ExcludesFixedCandidateThatFailedButNotOneThatWasStopped) {
  dataset::Dataset dataset = make_dataset_with_times(10, base::kInfinity, 10);
  Comparison comparison = make_comparison();
  comparison.shipped_model.reset();
  EXPECT_EQ(recommend_strategy(dataset, comparison).strategy, Strategy::fixed_candidate);
  dataset.systems[0].attempts[2].has_failed = true;
  EXPECT_EQ(recommend_strategy(dataset, comparison).strategy, Strategy::custom_model);
}

}  // namespace
}  // namespace solver_advisor::train
