#include "solve/fallback_policy.hpp"

#include "solve/scripted_backend.hpp"

namespace solver_advisor::test {
namespace {

using solve::Outcome;
using ::testing::ElementsAre;

TEST(FallbackPolicy, SelectsHighestRankedCandidateEvenIfAnotherIsCheaper) {
  ScriptedBackend backend({{.id = "cg-icc0"}, {.id = "cg-jacobi", .setup_seconds = 1e-6}});
  EXPECT_EQ(backend.solve(), Outcome::converged);
  EXPECT_THAT(backend.get_decisions(), ElementsAre("set_up cg-icc0", "done cg-icc0"));
}

TEST(FallbackPolicy, EvaluatesOnlyFirstCandidateIfItConvergesAsEstimated) {
  ScriptedBackend backend({{.id = "cg-icc0"}, {.id = "cg-jacobi"}, {.id = "cg-gamg"}});
  backend.solve();
  EXPECT_EQ(backend.estimate_count, 1);
  EXPECT_EQ(backend.support_query_count, 1);
}

TEST(FallbackPolicy, IgnoresUnsupportedCandidate) {
  ScriptedBackend backend({{.id = "cg-icc0", .is_supported = false}, {.id = "cg-jacobi"}});
  backend.solve();
  EXPECT_THAT(backend.get_decisions(), ElementsAre("set_up cg-jacobi", "done cg-jacobi"));
}

TEST(FallbackPolicy, TriesIterativeCandidateBeforeExpensiveFactorisation) {
  ScriptedBackend backend({{.id = "cholmod", .setup_seconds = 2e-3}, {.id = "cg-icc0"}});
  backend.solve();
  EXPECT_THAT(backend.get_decisions(), ElementsAre("set_up cg-icc0", "done cg-icc0"));
}

TEST(FallbackPolicy, ChargesFactorisationForItsSymbolicAnalysis) {
  // Only on the larger grid can the factorisation exceed its estimate, and so need an analysis.
  for (const auto& [grid_width, expected_id] : {std::pair{3, "lu-natural"}, {150, "cg-icc0"}}) {
    ScriptedBackend backend(
        {{.id = "lu-natural", .setup_seconds = 2e-3}, {.id = "cg-icc0", .setup_seconds = 4e-3}});
    backend.grid_width = grid_width;
    backend.solve();
    EXPECT_EQ(backend.log.front().candidate, expected_id);
  }
}

TEST(FallbackPolicy, RunsFactorisationFirstIfItTakesUnderOneMillisecond) {
  ScriptedBackend backend({{.id = "cholmod", .setup_seconds = 9e-4}, {.id = "cg-icc0"}});
  backend.solve();
  EXPECT_THAT(backend.get_decisions(), ElementsAre("set_up cholmod", "done cholmod"));
}

TEST(FallbackPolicy, RunsFactorisationFirstIfIterativeBreakdownIsLikely) {
  ScriptedBackend backend(
      {{.id = "cholmod", .setup_seconds = 2e-3}, {.id = "cg-icc0", .breakdown_probability = 0.95}});
  backend.solve();
  EXPECT_THAT(backend.get_decisions(), ElementsAre("set_up cholmod", "done cholmod"));
}

TEST(FallbackPolicy, SelectsCheapestCandidateAfterSetupBreakdown) {
  ScriptedBackend backend({{.id = "bcgs-ilu0", .has_setup_breakdown = true},
                           {.id = "gmres-gamg", .setup_seconds = 3e-4},
                           {.id = "bcgs-jacobi", .setup_seconds = 2e-4}});
  EXPECT_EQ(backend.solve(), Outcome::converged);
  EXPECT_THAT(backend.get_decisions(),
              ElementsAre("set_up bcgs-ilu0", "set_up bcgs-jacobi", "done bcgs-jacobi"));
}

TEST(FallbackPolicy, AbortsSlowGeometricMultigridEarlyAndChoosesAfresh) {
  ScriptedBackend backend(
      {{.id = "cg-gamg",
        .iteration_seconds = 2e-4,
        .estimated_iteration_count = 8,
        .is_geometric = true,
        .digits_per_iteration = 0.01},
       {.id = "cholmod", .setup_seconds = 1.2e-3},
       {.id = "cg-icc0", .iteration_seconds = 2e-5, .breakdown_probability = 0.1}});
  EXPECT_EQ(backend.solve(), Outcome::converged);
  EXPECT_THAT(backend.get_decisions(),
              ElementsAre("set_up grid:cg", "set_up cg-icc0", "done cg-icc0"));
  EXPECT_LT(backend.log[1].iteration, 10);
}

// Returns the fallback after `failed_id` has broken down. The alternative, gmres-gamg, costs
// `cost_ratio` times as much as `similar_id`.
std::string find_fallback(const std::string& failed_id, const std::string& similar_id,
                          double cost_ratio) {
  ScriptedBackend backend(
      {{.id = failed_id, .has_run_breakdown = true},
       {.id = similar_id, .iteration_seconds = 1e-9},
       {.id = "gmres-gamg", .setup_seconds = cost_ratio * 1e-4, .iteration_seconds = 1e-9}});
  backend.solve();
  return backend.log.back().candidate;
}

TEST(FallbackPolicy, BreakdownQuadruplesCostOfSameFamily) {
  EXPECT_EQ(find_fallback("bcgs-ilu0", "gmres-ilu1", 3.9), "gmres-gamg");
  EXPECT_EQ(find_fallback("bcgs-ilu0", "gmres-ilu1", 4.1), "gmres-ilu1");
}

TEST(FallbackPolicy, BreakdownTriplesCostOfMethodsThatAlsoRequireDefiniteness) {
  EXPECT_EQ(find_fallback("cg-icc0", "cg-jacobi", 2.9), "gmres-gamg");
  EXPECT_EQ(find_fallback("cg-icc0", "cg-jacobi", 3.1), "cg-jacobi");
}

TEST(FallbackPolicy, DirectBreakdownPenalisesOnlySamePackage) {
  EXPECT_EQ(find_fallback("mumps-lu", "mumps-ldlt", 2), "gmres-gamg");
  EXPECT_EQ(find_fallback("mumps-lu", "umfpack", 2), "umfpack");
}

TEST(FallbackPolicy, AbortsStagnatingRunAtTenthIteration) {
  ScriptedBackend backend(
      {{.id = "cg-icc0", .digits_per_iteration = 0}, {.id = "cholmod", .setup_seconds = 1e-4}});
  EXPECT_EQ(backend.solve(), Outcome::converged);
  ASSERT_THAT(backend.get_decisions(),
              ElementsAre("set_up cg-icc0", "set_up cholmod", "done cholmod"));
  EXPECT_EQ(backend.log[1].iteration, 10);
}

TEST(FallbackPolicy, RunsForFivePercentOfAlternativeTimeBeforeAborting) {
  ScriptedBackend backend(
      {{.id = "cg-icc0", .digits_per_iteration = 0}, {.id = "cholmod", .setup_seconds = 0.1}});
  backend.solve();
  // 5% of 0.1 s is 500 iterations, but the predicted remainder exceeds 1.5 * 0.1 s only later.
  ASSERT_EQ(backend.log.size(), 3);
  EXPECT_EQ(backend.log[1].iteration, 2048);
}

TEST(FallbackPolicy, CompletesSlowRunIfAlternativeIsSlower) {
  ScriptedBackend backend(
      {{.id = "cg-icc0", .digits_per_iteration = 0.11}, {.id = "cholmod", .setup_seconds = 0.1}});
  backend.solve();
  EXPECT_THAT(backend.get_decisions(), ElementsAre("set_up cg-icc0", "done cg-icc0"));
}

TEST(FallbackPolicy, DoesNotAbortInFavourOfSameFamily) {
  ScriptedBackend backend({{.id = "cg-icc0", .digits_per_iteration = 0.011},
                           {.id = "cg-icc1", .iteration_seconds = 1e-7}});
  backend.solve();
  EXPECT_THAT(backend.get_decisions(), ElementsAre("set_up cg-icc0", "done cg-icc0"));
}

TEST(FallbackPolicy, AbortsRunThatWouldExceedIterationLimit) {
  ScriptedBackend backend(
      {{.id = "cg-icc0", .digits_per_iteration = 0.011}, {.id = "cholmod", .setup_seconds = 2e-3}});
  backend.solver.set_tolerances(1e-8, 0, 100);
  EXPECT_EQ(backend.solve(), Outcome::converged);
  ASSERT_EQ(backend.log.back().candidate, "cholmod");
  EXPECT_EQ(backend.log[1].iteration, 24);
}

TEST(FallbackPolicy, RetriesAbortedCandidateAfterAlternativeBreaksDown) {
  ScriptedBackend backend({{.id = "cg-icc0", .digits_per_iteration = 0.021},
                           {.id = "umfpack", .has_setup_breakdown = true}});
  EXPECT_EQ(backend.solve(), Outcome::converged);
  EXPECT_THAT(backend.get_decisions(),
              ElementsAre("set_up cg-icc0", "set_up umfpack", "set_up cg-icc0", "done cg-icc0"));
}

TEST(FallbackPolicy, AvoidsCandidateThatFailedInEarlierSolve) {
  ScriptedBackend backend(
      {{.id = "bcgs-ilu0", .has_setup_breakdown = true}, {.id = "bcgs-jacobi"}, {.id = "umfpack"}});
  backend.solve();
  ASSERT_EQ(backend.log.back().candidate, "umfpack");
  backend.candidates[2].is_supported = false;
  backend.solve({.is_transposed = true});
  EXPECT_THAT(backend.get_decisions(), ElementsAre("set_up bcgs-jacobi", "done bcgs-jacobi"));
}

}  // namespace
}  // namespace solver_advisor::test
