#include "solve/solve_policy.hpp"

#include "solve/scripted_backend.hpp"

namespace solver_advisor::test {
namespace {

using solve::Action;
using solve::Outcome;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr solve::SystemChanges kApplicationMethodFirst{.prefers_application_method = true};

void load_log(ScriptedBackend& backend, const std::string& text) {
  const TemporaryDirectory directory;
  io::write_file(directory / "log", text);
  backend.solver.load_replay_log(directory / "log");
}

TEST(SolvePolicy, DecidesFallbackWithoutBackend) {
  int estimate_count = 0;
  solve::CandidateCostTable costs([](std::size_t /*index*/) { return true; }, /*rank_count=*/1);
  solve::SolvePolicy policy(costs);
  policy.begin_solve(1, {.has_new_values = true, .has_new_pattern = true});
  ASSERT_TRUE(policy.needs_ranking_to_start());
  policy.begin_ranking();
  policy.end_ranking(make_ranking({{.id = "cg-icc0"}, {.id = "umfpack"}}, estimate_count), 8, "");
  policy.end_setup(policy.decide_start(8), /*has_succeeded=*/false, /*seconds=*/0);

  const solve::Decision fallback = policy.decide_fallback({.reason = "zero pivot"}, 8);

  EXPECT_EQ(fallback.action, Action::set_up);
  EXPECT_EQ(policy.get_candidate_id(fallback.index), "umfpack");
}

TEST(SolvePolicy, StopsAfterTenSetups) {
  std::vector<ScriptedCandidate> candidates;
  for (const char* id : {"cg-icc0", "cg-icc1", "cg-icc2", "cg-jacobi", "cg-ssor", "cg-none",
                         "cg-gamg", "gmres-gamg", "cholmod", "umfpack", "klu", "mumps-lu"})
    candidates.push_back({.id = id, .has_setup_breakdown = true});
  ScriptedBackend backend(candidates);
  EXPECT_EQ(backend.solve(), Outcome::unsolved);
  EXPECT_EQ(std::ranges::count(backend.log, Action::set_up, &solve::LogEntry::action), 10);
}

TEST(SolvePolicy, ReusesSetupAndRankingForUnchangedMatrix) {
  ScriptedBackend backend({{.id = "cg-jacobi"}});
  backend.solve();
  backend.solve();
  EXPECT_THAT(backend.get_decisions(), ElementsAre("reuse cg-jacobi", "done cg-jacobi"));
  EXPECT_EQ(backend.ranking_count, 1);
}

TEST(SolvePolicy, RanksAndSetsUpAgainForNewPattern) {
  ScriptedBackend backend({{.id = "cg-icc0"}});
  backend.solve();
  backend.solve({.has_new_pattern = true});
  EXPECT_THAT(backend.get_decisions(), ElementsAre("set_up cg-icc0", "done cg-icc0"));
  EXPECT_EQ(backend.ranking_count, 2);
}

TEST(SolvePolicy, KeepsSetupOnRequest) {
  ScriptedBackend backend({{.id = "cg-jacobi", .stale_digits_per_iteration = 0.05}});
  backend.solve();
  backend.solve_with_new_values({.keeps_setup = true});
  EXPECT_THAT(backend.get_decisions(), ElementsAre("reuse cg-jacobi", "done cg-jacobi"));
}

TEST(SolvePolicy, RebuildsKeptSetupThatWouldExceedIterationLimit) {
  ScriptedBackend backend({{.id = "cg-jacobi", .stale_digits_per_iteration = 0}});
  backend.solver.set_tolerances(1e-8, 0, 100);
  backend.solve();
  EXPECT_EQ(backend.solve_with_new_values({.keeps_setup = true}), Outcome::converged);
  EXPECT_THAT(backend.get_decisions(),
              ElementsAre("reuse cg-jacobi", "refresh cg-jacobi", "done cg-jacobi"));
}

TEST(SolvePolicy, RanksAgainIfNewValuesViolateRequirements) {
  ScriptedBackend backend({{.id = "cg-icc0"}});
  backend.solve();
  backend.diagonal = -2;
  backend.candidates = {{.id = "bcgs-ilu0"}};
  backend.solve_with_new_values();
  EXPECT_THAT(backend.get_decisions(), ElementsAre("set_up bcgs-ilu0", "done bcgs-ilu0"));
}

TEST(SolvePolicy, UsesApplicationMethodWithoutAdvice) {
  ScriptedBackend backend({});
  EXPECT_EQ(backend.solve(), Outcome::converged);
  ASSERT_THAT(backend.get_decisions(), ElementsAre("set_up own", "done own"));
  EXPECT_EQ(backend.log[0].reason, "no advice: the script is empty");
}

TEST(SolvePolicy, UsesApplicationMethodIfNoCandidateIsSupported) {
  ScriptedBackend backend({{.id = "cg-icc0", .is_supported = false}});
  backend.solve();
  ASSERT_THAT(backend.get_decisions(), ElementsAre("set_up own", "done own"));
  EXPECT_THAT(backend.log[0].reason, HasSubstr("no ranked candidate is supported"));
}

TEST(SolvePolicy, LogsThatApplicationChosePreconditioner) {
  ScriptedBackend backend({{.id = "cg-icc0"}});
  backend.solve(kApplicationMethodFirst);
  EXPECT_EQ(backend.log[0].reason, "no advice: the application chose the preconditioner");
}

TEST(SolvePolicy, ComputesNoRankingWhileApplicationMethodConverges) {
  ScriptedBackend backend({{.id = "cg-icc0"}});
  backend.solve(kApplicationMethodFirst);
  EXPECT_THAT(backend.get_decisions(), ElementsAre("set_up own", "done own"));
  backend.solve_with_new_values(kApplicationMethodFirst);
  EXPECT_THAT(backend.get_decisions(), ElementsAre("refresh own", "done own"));
  EXPECT_EQ(backend.ranking_count, 0);
}

TEST(SolvePolicy, ReplacesApplicationMethodAfter1024StagnantIterations) {
  ScriptedBackend backend({{.id = "cg-icc0"}});
  backend.application_method.digits_per_iteration = 0;
  EXPECT_EQ(backend.solve(kApplicationMethodFirst), Outcome::converged);
  ASSERT_THAT(backend.get_decisions(), ElementsAre("set_up own", "set_up cg-icc0", "done cg-icc0"));
  EXPECT_EQ(backend.log[1].iteration, 1024);
}

TEST(SolvePolicy, ContinuesStagnatingApplicationMethodWithoutAlternative) {
  ScriptedBackend backend({{.id = "cg-icc0", .is_supported = false}});
  backend.application_method.digits_per_iteration = 0;
  backend.solver.set_tolerances(1e-8, 0, 3000);
  EXPECT_EQ(backend.solve(kApplicationMethodFirst), Outcome::iteration_limit);
  EXPECT_THAT(backend.get_decisions(), ElementsAre("set_up own", "refine own", "stop own"));
}

TEST(SolvePolicy, DoesNotReplaceApplicationMethodAfterBreakdown) {
  ScriptedBackend backend({{.id = "cg-icc0"}});
  backend.application_method.has_setup_breakdown = true;
  EXPECT_EQ(backend.solve(kApplicationMethodFirst), Outcome::unsolved);
  EXPECT_THAT(backend.get_decisions(), ElementsAre("set_up own", "stop own"));
}

TEST(SolvePolicy, ReplaysCandidatesAndAbortIteration) {
  ScriptedBackend backend({{.id = "cg-icc0"}, {.id = "cg-jacobi"}, {.id = "umfpack"}});
  load_log(backend, "test 1 0 set_up cg-jacobi\ntest 1 3 set_up umfpack\ntest 1 4 done umfpack\n");
  EXPECT_EQ(backend.solve(), Outcome::converged);
  ASSERT_THAT(backend.get_decisions(),
              ElementsAre("set_up cg-jacobi", "set_up umfpack", "done umfpack"));
  EXPECT_EQ(backend.log[1].iteration, 3);
}

TEST(SolvePolicy, DecidesSolvesThatReplayLogOmits) {
  ScriptedBackend backend({{.id = "cg-icc0"}, {.id = "cg-jacobi"}});
  load_log(backend, "test 1 0 set_up cg-jacobi\ntest 1 16 done cg-jacobi\n");
  backend.solve();
  backend.solve_with_new_values();
  EXPECT_THAT(backend.get_decisions(), ElementsAre("refresh cg-jacobi", "done cg-jacobi"));
}

TEST(SolvePolicy, RejectsReplayOfUnrankedCandidate) {
  ScriptedBackend backend({{.id = "cg-icc0"}});
  load_log(backend, "test 1 0 set_up umfpack\n");
  EXPECT_THAT(get_error_message([&] { return backend.solve(); }), HasSubstr("umfpack for solve 1"));
}

TEST(SolvePolicy, RunsPinnedConfigWithoutRankingOrAbort) {
  ScriptedBackend backend({{.id = "cg-icc0"}});
  backend.application_method.digits_per_iteration = 1e-6;
  backend.solver.set_tolerances(1e-8, 0, 3000);
  backend.solver.pin_config({.id = "custom"});
  EXPECT_EQ(backend.solve(kApplicationMethodFirst), Outcome::iteration_limit);
  EXPECT_THAT(backend.get_decisions(), ElementsAre("set_up custom", "stop custom"));
  EXPECT_EQ(backend.ranking_count, 0);
}

TEST(SolvePolicy, StopsAfterBreakdownOfPinnedConfig) {
  ScriptedBackend backend({{.id = "cg-icc0"}});
  backend.application_method.has_run_breakdown = true;
  backend.solver.pin_config({.id = "custom"});
  EXPECT_EQ(backend.solve(), Outcome::unsolved);
  EXPECT_THAT(backend.get_decisions(), ElementsAre("set_up custom", "stop custom"));
}

TEST(SolvePolicy, AppliesPinnedDirectSolverOncePerSolve) {
  ScriptedBackend backend({});
  backend.solver.pin_config({.id = "lu", .is_direct = true});
  backend.solve();
  EXPECT_EQ(backend.solve_with_new_values(), Outcome::converged);
  EXPECT_THAT(backend.get_decisions(), ElementsAre("refresh lu", "done lu"));
  EXPECT_EQ(backend.solver.get_iteration_count(), 1);
}

TEST(SolvePolicy, RejectsPinningAfterFirstSolve) {
  ScriptedBackend backend({});
  backend.solve();
  EXPECT_THAT(get_error_message([&] { backend.solver.pin_config({.id = "lu"}); }),
              HasSubstr("before the first solve"));
}

}  // namespace
}  // namespace solver_advisor::test
