#include "solve/tuning_cache.hpp"

#include <thread>

#include "io/files.hpp"
#include "solve/scripted_backend.hpp"
#include "solve/tuning_cache_file.hpp"

namespace solver_advisor::test {
namespace {

using solve::ProblemRecord;
using solve::ProblemSignature;
using solve::TuningCache;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

ProblemSignature compute_signature(const sparse::Matrix& matrix) {
  return ProblemSignature::from_features(
      features::extract_features(matrix, features::Stage::sampled));
}

// Records with different numbers describe different problems.
ProblemRecord make_record(int number) {
  return {.signature = {{2.0 * number}, 1000},
          .sequence = {.solve_count = 7},
          .choice = "cg-icc0",
          .candidates = {{"cg-icc0", {.cost_ratio = 1.5}}, {"cg-gamg", {.skip_count = 1}}}};
}

// Returns the ids that a new solver sets up in `solve_count` solves.
std::vector<std::string> trace_setups(const std::vector<ScriptedCandidate>& script,
                                      const std::shared_ptr<TuningCache>& cache, int solve_count,
                                      bool is_learning = false) {
  ScriptedBackend backend(script);
  backend.solver.set_cache(cache);
  backend.solver.set_learning(is_learning);
  std::vector<std::string> ids;
  for (int number = 0; number < solve_count; ++number) {
    EXPECT_EQ(backend.solve(), solve::Outcome::converged);
    for (const solve::LogEntry& entry : backend.log) {
      if (entry.action == solve::Action::set_up) ids.push_back(entry.candidate);
    }
  }
  return ids;
}

TEST(ProblemSignature, SurvivesRefinementButNotAnotherEquation) {
  const ProblemSignature signature = compute_signature(make_grid_matrix(40, 40));
  EXPECT_NEAR(signature.compute_size_ratio(compute_signature(make_grid_matrix(80, 80))), 4, 0.1);
  EXPECT_EQ(signature.compute_size_ratio(compute_signature(make_grid_matrix(40, 40, 0.5))),
            base::kInfinity);
}

TEST(TuningCache, NextEightSolversSkipCandidateThatFailed) {
  const std::vector<ScriptedCandidate> script{{.id = "cg-icc0", .has_run_breakdown = true},
                                              {.id = "cg-gamg"}};
  const auto cache = std::make_shared<TuningCache>();
  EXPECT_THAT(trace_setups(script, cache, 1), ElementsAre("cg-icc0", "cg-gamg"));
  for (int number = 0; number < 8; ++number)
    EXPECT_THAT(trace_setups(script, cache, 1), ElementsAre("cg-gamg"));
  EXPECT_THAT(trace_setups(script, cache, 1), ElementsAre("cg-icc0", "cg-gamg"));
}

TEST(TuningCache, NextSolverStartsWithBestCandidateForLongSequence) {
  const std::vector<ScriptedCandidate> script{
      {.id = "cg-icc0", .iteration_seconds = 1e-4},
      {.id = "cg-gamg", .setup_seconds = 5e-3, .iteration_seconds = 2e-5}};
  const auto cache = std::make_shared<TuningCache>();
  EXPECT_THAT(trace_setups(script, cache, 40), ElementsAre("cg-icc0", "cg-gamg"));
  EXPECT_THAT(trace_setups(script, cache, 1), ElementsAre("cg-gamg"));
  // The expected length halves with each short sequence.
  for (int number = 0; number < 5; ++number) trace_setups(script, cache, 1);
  EXPECT_THAT(trace_setups(script, cache, 1), ElementsAre("cg-icc0"));
}

TEST(TuningCache, FileCarriesResultOfTrialToRunWithoutLearning) {
  const std::vector<ScriptedCandidate> script{
      {.id = "cg-icc0", .iteration_seconds = 1e-4},
      {.id = "cg-gamg", .iteration_seconds = 1.25e-4, .time_ratio = 0.1}};
  const TemporaryDirectory directory;
  const auto learning_cache = std::make_shared<TuningCache>("library");
  trace_setups(script, learning_cache, 300, /*is_learning=*/true);
  learning_cache->save_file(directory / "cache");
  const auto trace_after_loading = [&](const std::string& solver_library) {
    const auto cache = std::make_shared<TuningCache>(solver_library);
    cache->load_file(directory / "cache");
    return trace_setups(script, cache, 300);
  };
  EXPECT_THAT(trace_after_loading("library"), ElementsAre("cg-gamg"));
  EXPECT_THAT(trace_after_loading("another library"), ElementsAre("cg-icc0"));
}

TEST(TuningCache, KeepsFailuresOnlyAtSimilarSizes) {
  TuningCache cache;
  cache.store_record(make_record(0));
  const auto find_at_size = [&](double nonzero_count) {
    return cache.find_record({.nonzero_count = nonzero_count});
  };
  EXPECT_EQ(find_at_size(1500).value().candidates["cg-gamg"].skip_count, 1);
  EXPECT_EQ(find_at_size(4000).value().candidates["cg-gamg"].skip_count, 0);
  EXPECT_EQ(find_at_size(4000).value().candidates["cg-icc0"].cost_ratio, 1.5);
  EXPECT_FALSE(find_at_size(1e6));
}

TEST(TuningCache, EvictsLeastRecentlyStoredRecord) {
  constexpr int kCount = TuningCache::kMaxRecordCount;
  TuningCache cache;
  for (int number = 0; number < kCount; ++number) cache.store_record(make_record(number));
  cache.store_record(make_record(0));
  cache.store_record(make_record(kCount));
  EXPECT_TRUE(cache.find_record(make_record(0).signature));
  EXPECT_FALSE(cache.find_record(make_record(1).signature));
  EXPECT_TRUE(cache.find_record(make_record(kCount).signature));
}

TEST(TuningCache, ConcurrentWritersLoseNoRecord) {
  constexpr int kWriterCount = 4;
  constexpr int kSaveCount = 5;
  const TemporaryDirectory directory;
  {
    std::vector<std::jthread> writers;
    writers.reserve(kWriterCount);
    for (int writer = 0; writer < kWriterCount; ++writer) {
      writers.emplace_back([&, writer] {
        for (int save = 0; save < kSaveCount; ++save) {
          TuningCache cache(std::to_string(writer % 2));
          cache.store_record(make_record(writer / 2 * kSaveCount + save));
          cache.save_file(directory / "cache");
        }
      });
    }
  }
  EXPECT_EQ(solve::read_tuning_cache_file(directory / "cache").size(), kWriterCount * kSaveCount);
}

TEST(TuningCache, RefusesDamagedFileByNameAndLeavesItUnchanged) {
  const TemporaryDirectory directory;
  const std::string path = directory / "cache";
  const std::string valid = solve::encode_tuning_cache({make_record(0)});
  std::string newer = valid;
  newer[newer.find('1')] = '2';
  for (const auto& [contents, cause] : {std::pair{valid.substr(0, valid.size() - 1), "is damaged"},
                                        {newer, "has format 2"},
                                        {"matrix,seconds\n", "is not a cache"}}) {
    io::write_file(path, contents);
    const auto is_refused = ThrowsMessage<base::Error>(AllOf(HasSubstr(path), HasSubstr(cause)));
    EXPECT_THAT([&] { TuningCache().load_file(path); }, is_refused);
    EXPECT_THAT([&] { TuningCache().save_file(path); }, is_refused);
    EXPECT_EQ(io::read_file(path), contents);
  }
}

TEST(TuningCache, ReadsFormat1) {
  const std::vector<ProblemRecord> records =
      solve::read_tuning_cache_file(SOLVER_ADVISOR_FIXTURES "/format-1.cache");
  ASSERT_EQ(records.size(), 2);
  EXPECT_EQ(records[1].sequence.solve_count, 5);
  EXPECT_THAT(records[1].environment, HasSubstr("PETSc 3.18.5"));
  EXPECT_GT(records[1].candidates.at(records[1].choice).iteration_time_ratio, 0);
}

}  // namespace
}  // namespace solver_advisor::test
