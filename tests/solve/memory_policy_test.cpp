#include "solve/memory_policy.hpp"

#include "solve/scripted_backend.hpp"

namespace solver_advisor::test {
namespace {

using solve::Outcome;
using ::testing::ElementsAre;

advise::Request make_request(double memory_limit_bytes) {
  advise::Request request;
  request.set_memory_limit(memory_limit_bytes);
  return request;
}

TEST(MemoryPolicy, SkipsCandidateAboveTwoThirdsOfLimit) {
  ScriptedBackend backend(
      {{.id = "cholmod", .memory_bytes = 7e4}, {.id = "cg-icc0", .memory_bytes = 6e4}},
      make_request(1e5));
  EXPECT_EQ(backend.solve(), Outcome::converged);
  EXPECT_THAT(backend.get_decisions(),
              ElementsAre("skip cholmod", "set_up cg-icc0", "done cg-icc0"));
}

TEST(MemoryPolicy, ReportsOutOfMemoryIfNoCandidateFits) {
  ScriptedBackend backend({{.id = "cholmod"}, {.id = "cg-icc0"}}, make_request(10));
  EXPECT_EQ(backend.solve(), Outcome::out_of_memory);
  EXPECT_THAT(backend.get_decisions(), ElementsAre("skip cholmod", "stop own"));
}

TEST(MemoryPolicy, SkipsCandidateAboveHalfOfAvailableMemory) {
  ScriptedBackend backend(
      {{.id = "cholmod", .memory_bytes = 5.1e8}, {.id = "cg-icc0", .memory_bytes = 4.9e8}});
  backend.available_bytes = 1e9;
  backend.solve();
  EXPECT_THAT(backend.get_decisions(),
              ElementsAre("skip cholmod", "set_up cg-icc0", "done cg-icc0"));
}

TEST(MemoryPolicy, DoesNotQueryAvailableMemoryForSmallSetup) {
  ScriptedBackend backend({{.id = "cg-icc0", .memory_bytes = 3e6}});
  EXPECT_EQ(backend.solve(), Outcome::converged);
  EXPECT_EQ(backend.memory_query_count, 0);
}

TEST(MemoryPolicy, RetriesSkippedCandidateInNextSolve) {
  ScriptedBackend backend({{.id = "cholmod", .memory_bytes = 1e9}});
  backend.available_bytes = 1e9;
  ASSERT_EQ(backend.solve(), Outcome::out_of_memory);
  backend.available_bytes = 1e10;
  EXPECT_EQ(backend.solve(), Outcome::converged);
}

}  // namespace
}  // namespace solver_advisor::test
