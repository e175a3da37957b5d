#include "solve/reuse_policy.hpp"

#include "solve/scripted_backend.hpp"

namespace solver_advisor::test {
namespace {

using solve::Action;
using ::testing::ElementsAre;

// Solves one system and then `solve_count` with new values. Returns a character for each of those:
// 'N' if it starts with a numeric setup, and '-' if it starts with reuse.
std::string trace_setups(ScriptedBackend& backend, int solve_count) {
  backend.solve();
  std::string trace;
  for (int number = 0; number < solve_count; ++number) {
    backend.solve_with_new_values();
    const Action action = backend.log.front().action;
    trace += action == Action::reuse ? "-" : "";
    trace += action == Action::refresh ? "N" : "";
  }
  return trace;
}

TEST(ReusePolicy, ReusesPreconditionerWhileIterationCountIsConstant) {
  ScriptedBackend backend({{.id = "cg-icc0"}});
  EXPECT_EQ(trace_setups(backend, 6), "------");
}

TEST(ReusePolicy, AlwaysRebuildsRelaxationPreconditioner) {
  ScriptedBackend backend({{.id = "cg-jacobi"}});
  EXPECT_EQ(trace_setups(backend, 4), "NNNN");
}

TEST(ReusePolicy, AlwaysRebuildsIfReuseIsDisabled) {
  ScriptedBackend backend({{.id = "cg-icc0"}});
  backend.solver.set_reuse(false);
  EXPECT_EQ(trace_setups(backend, 4), "NNNN");
}

TEST(ReusePolicy, RebuildsWhenNextSolveWouldExceedMeanCost) {
  ScriptedBackend backend({{.id = "cg-icc0", .setup_seconds = 2e-4}});
  ASSERT_EQ(trace_setups(backend, 4), "----");
  // Four extra iterations cost less than the numeric setup, but more than its mean over 6 solves.
  backend.candidates[0].stale_digits_per_iteration = 0.41;
  backend.solve_with_new_values();
  EXPECT_THAT(backend.get_decisions(), ElementsAre("reuse cg-icc0", "done cg-icc0"));
  backend.solve_with_new_values();
  EXPECT_THAT(backend.get_decisions(), ElementsAre("refresh cg-icc0", "done cg-icc0"));
}

TEST(ReusePolicy, AbortsSlowRunWithStalePreconditioner) {
  ScriptedBackend backend({{.id = "cg-icc0", .stale_digits_per_iteration = 0.01}});
  backend.solve();
  backend.solve_with_new_values();
  ASSERT_THAT(backend.get_decisions(),
              ElementsAre("reuse cg-icc0", "refresh cg-icc0", "done cg-icc0"));
  EXPECT_EQ(backend.log[1].iteration, 20);
}

TEST(ReusePolicy, DoublesBackoffAfterEachFailedReuse) {
  ScriptedBackend backend({{.id = "cg-icc0", .stale_digits_per_iteration = 0.01}});
  EXPECT_EQ(trace_setups(backend, 20), "-N-NN-NNNN-NNNNNNNN-");
}

TEST(ReusePolicy, LimitsBackoffTo32Solves) {
  ScriptedBackend backend({{.id = "cg-icc0", .stale_digits_per_iteration = 0.01}});
  const std::string period = "-" + std::string(32, 'N');
  EXPECT_THAT(trace_setups(backend, 103), ::testing::EndsWith(period + period + "-"));
}

TEST(ReusePolicy, SwitchesToFactorisationOnceItsSetupIsAmortised) {
  ScriptedBackend backend(
      {{.id = "cg-icc0", .iteration_seconds = 1e-4},
       {.id = "cholmod", .setup_seconds = 0.01, .estimated_iteration_count = 1}});
  int solve_count = 0;
  do {
    backend.solve();
    solve_count += 1;
  } while (backend.log.back().candidate == "cg-icc0" && solve_count < 100);
  EXPECT_THAT(backend.get_decisions(), ElementsAre("set_up cholmod", "done cholmod"));
  // 0.01 s spread over 7 solves is below the 1.6 ms of each iterative solve.
  EXPECT_EQ(solve_count, 8);
}

TEST(ReusePolicy, RanksAgainAtDoublingIntervals) {
  ScriptedBackend backend({{.id = "cg-icc0", .iteration_seconds = 1e-4}});
  std::vector<int> solve_numbers;
  for (int number = 1; number <= 30; ++number) {
    backend.ranking_count = 0;
    backend.solve_with_new_values();
    if (backend.ranking_count > 0) solve_numbers.push_back(number);
  }
  EXPECT_THAT(solve_numbers, ElementsAre(1, 4, 8, 16));
}

TEST(ReusePolicy, RebuildsAnInterpolationThatNumericSetupsHaveOutdated) {
  for (const std::string id : {"cg-gamg", "cg-boomeramg"}) {
    ScriptedBackend backend({{.id = id, .setup_seconds = 1e-3}});
    backend.solver.set_reuse(false);
    backend.solve();
    std::vector<Action> actions;
    // Each solve loses 0.16 ms, and a full setup costs 0.3 ms more than a numeric one.
    backend.candidates[0].digits_per_iteration /= 2;
    for (int number = 0; number < 5; ++number) {
      backend.solve_with_new_values();
      actions.push_back(backend.log.front().action);
    }
    // The numeric setup of BoomerAMG keeps nothing.
    EXPECT_THAT(actions, ElementsAre(Action::refresh, Action::refresh,
                                     id == "cg-gamg" ? Action::set_up : Action::refresh,
                                     Action::refresh, Action::refresh));
  }
}

TEST(ReusePolicy, RebuildsTheInterpolationBeforeItFallsBack) {
  ScriptedBackend backend({{.id = "cg-gamg"}, {.id = "cg-icc0"}});
  backend.solver.set_reuse(false);
  backend.solve();
  backend.candidates[0].has_run_breakdown = true;
  backend.solve_with_new_values();
  EXPECT_THAT(backend.get_decisions(),
              ElementsAre("refresh cg-gamg", "set_up cg-gamg", "set_up cg-icc0", "done cg-icc0"));
}

// Returns the ids that 60 solves with slowly changing values set up.
std::vector<std::string> trace_changing_solves(ScriptedBackend& backend) {
  std::vector<std::string> ids;
  for (int number = 0; number < 60; ++number) {
    backend.solve_with_new_values();
    if (backend.log.front().action == Action::set_up) ids.push_back(backend.log.front().candidate);
  }
  return ids;
}

TEST(ReusePolicy, AmortisesAFactorisationOnlyIfReuseIsAllowed) {
  for (const bool allows_reuse : {true, false}) {
    ScriptedBackend backend(
        {{.id = "cg-icc0", .iteration_seconds = 1e-4}, {.id = "cholmod", .setup_seconds = 5e-3}});
    backend.solver.set_reuse(allows_reuse);
    EXPECT_EQ(trace_changing_solves(backend).back(), allows_reuse ? "cholmod" : "cg-icc0");
  }
}

TEST(ReusePolicy, ReplacesASkippedReplacementByTheNextBestForTheSequence) {
  ScriptedBackend backend({{.id = "cg-icc0", .iteration_seconds = 1e-4},
                           {.id = "cholmod", .setup_seconds = 5e-3, .memory_bytes = 1e9},
                           {.id = "umfpack", .setup_seconds = 5.1e-3}});
  backend.available_bytes = 1e8;
  do {
    backend.solve();
  } while (backend.log.front().action != Action::skip && backend.log.back().solve < 100);
  EXPECT_THAT(backend.get_decisions(),
              ElementsAre("skip cholmod", "set_up umfpack", "done umfpack"));
}

// Returns the ids that 300 solves set up. The second candidate is estimated to be 25% slower than
// the first, and its actual times are `time_ratio` times that estimate.
std::vector<std::string> trace_candidates(bool is_learning, double time_ratio) {
  ScriptedBackend backend(
      {{.id = "cg-icc0", .iteration_seconds = 1e-4},
       {.id = "cg-gamg", .iteration_seconds = 1.25e-4, .time_ratio = time_ratio}});
  backend.solver.set_learning(is_learning);
  std::vector<std::string> ids;
  for (int number = 0; number < 300; ++number) {
    backend.solve();
    if (backend.log.front().action == Action::set_up) ids.push_back(backend.log.front().candidate);
  }
  return ids;
}

TEST(ReusePolicy, IgnoresClockWithoutLearning) {
  EXPECT_THAT(trace_candidates(/*is_learning=*/false, 0.1), ElementsAre("cg-icc0"));
}

TEST(ReusePolicy, KeepsCandidateThatIsFasterInTrial) {
  EXPECT_THAT(trace_candidates(/*is_learning=*/true, 0.1), ElementsAre("cg-icc0", "cg-gamg"));
}

TEST(ReusePolicy, RevertsAfterSlowerTrial) {
  EXPECT_THAT(trace_candidates(/*is_learning=*/true, 2),
              ElementsAre("cg-icc0", "cg-gamg", "cg-icc0"));
}

}  // namespace
}  // namespace solver_advisor::test
