#include "collect/active_sampler.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <set>
#include <utility>

#include "base/statistics.hpp"

namespace solver_advisor::collect {
namespace {

using ::testing::ElementsAre;
// A query's system index and its candidate indices.
using Query = std::pair<std::size_t, std::set<std::size_t>>;

// The model ranks the candidates in the order 3, 2, 1, 0.
PoolEntry make_pool_entry(double seconds) {
  return {.model_inputs = {static_cast<float>(std::log10(seconds) / 20)},
          .predicted_seconds = seconds,
          .predicted_log_slowdowns = {{0, 2}, {1, 1}, {2, 0.5}, {3, 0}}};
}

// Candidate c takes 1 + 3 c times the best time, so the model's ranking is reversed.
std::vector<Query> run_sampler(const std::vector<PoolEntry>& pool, double remaining_seconds) {
  ActiveSampler sampler(pool);
  std::vector<Query> queries;
  while (const auto query = sampler.select_next_query(remaining_seconds)) {
    queries.emplace_back(query->system_index, std::set(std::from_range, query->candidate_indices));
    for (const std::size_t index : query->candidate_indices) {
      const auto slowdown = static_cast<double>(1 + 3 * index);
      sampler.record_timing(query->system_index, index,
                            slowdown * pool[query->system_index].predicted_seconds, true);
    }
  }
  return queries;
}

TEST(ActiveSampler, DefersCandidatesThatWereSlowOnACheaperSystem) {
  // Candidates 2 and 3 are not deferred, because the model ranks them first.
  EXPECT_THAT(run_sampler({make_pool_entry(1), make_pool_entry(0.001)}, 100),
              ElementsAre(Query{1, {0, 1, 2, 3}}, Query{0, {0, 2, 3}}, Query{0, {1}}));
}

TEST(ActiveSampler, SkipsASystemThatExceedsTheRemainingTime) {
  EXPECT_THAT(run_sampler({make_pool_entry(1000), make_pool_entry(1)}, 100),
              ElementsAre(Query{1, {0, 1, 2, 3}}));
}

TEST(ActiveSampler, PrefersASystemOnWhichTheApplicationFailed) {
  std::vector pool{make_pool_entry(1), make_pool_entry(2)};
  EXPECT_EQ(run_sampler(pool, 100).at(0).first, 0);
  pool[1].has_application_failure = true;
  EXPECT_EQ(run_sampler(pool, 100).at(0).first, 1);
}

TEST(ActiveSampler, OrdersACandidateWithoutPredictionSecond) {
  PoolEntry entry = make_pool_entry(1);
  entry.predicted_log_slowdowns[4] = base::kUnknown;
  ActiveSampler sampler({entry});
  EXPECT_THAT(sampler.select_next_query(100).value().candidate_indices, ElementsAre(3, 4, 2, 1, 0));
}

}  // namespace
}  // namespace solver_advisor::collect
