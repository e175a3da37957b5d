#include "solve/trial_policy.hpp"

#include <gmock/gmock.h>

#include <functional>

#include "base/random.hpp"
#include "solve/scripted_backend.hpp"
#include "support/thread_ranks.hpp"

namespace solver_advisor::test {
namespace {

using ::testing::ElementsAre;

std::vector<ScriptedCandidate> make_icc_script() {
  return {{.id = "cg-icc0", .iteration_seconds = 1e-4}};
}

// Returns a variant whose solves take `time_ratio` times as long as those of its base.
ScriptedCandidate make_scripted_variant(const char* id, double time_ratio) {
  return {.id = id, .iteration_seconds = 1e-4, .time_ratio = time_ratio};
}

// Returns the ids that `solve_count` solves set up. `prepare_solve` gets each solve's number.
std::vector<std::string> trace_trials(ScriptedBackend& backend, int solve_count,
                                      const std::function<void(int)>& prepare_solve = {},
                                      bool has_new_values = false) {
  backend.solver.set_learning(true);
  std::vector<std::string> ids;
  for (int number = 0; number < solve_count; ++number) {
    if (prepare_solve) prepare_solve(number);
    EXPECT_EQ(number > 0 && has_new_values ? backend.solve_with_new_values() : backend.solve(),
              solve::Outcome::converged);
    for (const solve::LogEntry& entry : backend.log) {
      if (entry.action == solve::Action::set_up) ids.push_back(entry.candidate);
    }
  }
  return ids;
}

TEST(TimeDistribution, ExpectedImprovementEqualsItsIntegral) {
  const solve::TimeDistribution distribution{2, 0.3};
  double integral = 0;
  constexpr double kStep = 1e-3;
  for (int index = -8000; index < 8000; ++index) {
    const double score = index * kStep;
    integral += std::max(0.0, 1.9 - distribution.compute_upper_bound(score)) *
                std::exp(-score * score / 2) * kStep / std::sqrt(2 * std::numbers::pi);
  }
  EXPECT_NEAR(distribution.compute_expected_improvement(1.9), integral, 1e-6);
}

TEST(TrialPolicy, ConvergesToTheFastestVariant) {
  for (const bool has_new_values : {false, true}) {
    ScriptedBackend backend(make_icc_script());
    backend.variants = {make_scripted_variant("cg-icc0:fill=1", 0.7),
                        make_scripted_variant("cg-icc0:fill=2", 0.4),
                        make_scripted_variant("cg-icc0:fill=3", 0.8)};
    EXPECT_THAT(trace_trials(backend, 600, {}, has_new_values),
                ElementsAre("cg-icc0", "cg-icc0:fill=1", "cg-icc0:fill=2", "cg-icc0:fill=3",
                            "cg-icc0:fill=2"));
  }
}

TEST(TrialPolicy, LeavesEnoughIterationsForTheReplacedCandidate) {
  for (const std::int64_t max_iteration_count : {17, 30, 70}) {
    ScriptedBackend backend(make_icc_script());
    backend.variants = {{.id = "cg-icc0:fill=1", .digits_per_iteration = 0.05}};
    backend.solver.set_tolerances(1e-8, 0, max_iteration_count);
    EXPECT_EQ(trace_trials(backend, 300).size(), max_iteration_count < 64 ? 1 : 3);
  }
}

TEST(TrialPolicy, TriesNoVariantThatEqualsAnExcludedCandidate) {
  ScriptedBackend backend({{.id = "gmres-ilu0", .iteration_seconds = 1e-4},
                           {.id = "gmres-ilu1", .is_supported = false}});
  backend.variants = {make_scripted_variant("gmres-ilu0:fill=1", 0.5)};
  EXPECT_THAT(trace_trials(backend, 300), ElementsAre("gmres-ilu0"));
}

TEST(TrialPolicy, AllRanksRunTheVariantThatOnlyTheFirstHasCached) {
  const auto cache = std::make_shared<solve::TuningCache>();
  const ThreadRanks ranks(2, [&](const solver_advisor_team& team) {
    const auto reduce_values = [&](std::span<double> values, bool is_maximum) {
      team.reduce(team.context, values.data(), std::ssize(values), static_cast<int>(is_maximum));
    };
    for (const int solve_count : {300, 1}) {
      ScriptedBackend backend(make_icc_script(), {},
                              {team.rank, team.ranks, team.ranks_on_node, reduce_values, nullptr});
      backend.variants = {make_scripted_variant("cg-icc0:fill=1", 0.5)};
      if (team.rank == 0) backend.solver.set_cache(cache);
      EXPECT_EQ(trace_trials(backend, solve_count).back(), "cg-icc0:fill=1");
    }
  });
}

TEST(TrialPolicy, ReturnsToTheReplacedCandidateIfATrialFails) {
  for (const ScriptedCandidate& variant :
       {ScriptedCandidate{.id = "cg-icc0:fill=1", .has_setup_breakdown = true},
        {.id = "cg-icc0:fill=1", .has_run_breakdown = true},
        {.id = "cg-icc0:fill=1", .iteration_seconds = 1e-4, .digits_per_iteration = 0.05}}) {
    // After a failure outside a trial, this candidate of another family would be the fallback.
    ScriptedBackend backend({make_icc_script()[0],
                             {.id = "cg-gamg", .setup_seconds = 1e-3, .iteration_seconds = 4e-4}});
    backend.variants = {variant};
    EXPECT_THAT(trace_trials(backend, 300), ElementsAre("cg-icc0", "cg-icc0:fill=1", "cg-icc0"));
  }
}

TEST(TrialPolicy, StaysWithinTheBudgetFraction) {
  const auto measure_seconds = [](double fraction, int solve_count) {
    ScriptedBackend backend(
        {{.id = "cg-boomeramg", .setup_seconds = 1e-3, .iteration_seconds = 1e-4}});
    for (const char* setting :
         {"threshold=0.1", "threshold=0.5", "aggressive=1", "smoother=forward", "amg-cycle=w"}) {
      backend.variants.push_back({.id = base::format("cg-boomeramg:{}", setting),
                                  .setup_seconds = 1e-3,
                                  .iteration_seconds = 1e-4,
                                  .digits_per_iteration = 0.25});
    }
    backend.solver.set_trial_fraction(fraction);
    trace_trials(backend, solve_count);
    return backend.get_clock_seconds();
  };
  for (const int solve_count : {20, 60, 100, 200, 400})
    EXPECT_LE(measure_seconds(0.05, solve_count), 1.05 * measure_seconds(0, solve_count));
  EXPECT_GT(measure_seconds(0.5, 100), 1.05 * measure_seconds(0, 100));
}

TEST(TrialPolicy, KeepsTheFasterCandidateWhenTheMachineSlowsDown) {
  ScriptedBackend backend(make_icc_script());
  backend.variants = {make_scripted_variant("cg-icc0:fill=1", 1.5)};
  EXPECT_THAT(trace_trials(backend, 600,
                           [&](int number) { backend.machine_time_ratio = number < 300 ? 1 : 3; }),
              ElementsAre("cg-icc0", "cg-icc0:fill=1", "cg-icc0"));
}

TEST(TrialPolicy, RunsTheFasterCandidateDespiteNoise) {
  for (const double time_ratio : {0.7, 1.3}) {
    for (std::uint64_t seed = 1; seed <= 10; ++seed) {
      ScriptedBackend backend(make_icc_script());
      backend.variants = {make_scripted_variant("cg-icc0:fill=1", time_ratio)};
      base::Random random(seed);
      int variant_solve_count = 0;
      trace_trials(backend, 500, [&](int number) {
        backend.machine_time_ratio = 1 + 0.3 * random.draw_uniform();
        variant_solve_count += number > 0 && backend.log.back().candidate != "cg-icc0" ? 1 : 0;
      });
      EXPECT_NEAR(variant_solve_count, time_ratio < 1 ? 450 : 0, time_ratio < 1 ? 50 : 10);
    }
  }
}

TEST(TrialPolicy, NextSolverStartsWithTheVariantUnlessItsBaseIsExcluded) {
  const auto cache = std::make_shared<solve::TuningCache>();
  const auto trace_solver = [&](int solve_count, bool is_base_supported) {
    ScriptedBackend backend(
        {{.id = "cg-gamg", .iteration_seconds = 1e-3},
         {.id = "cg-icc0", .iteration_seconds = 1e-4, .is_supported = is_base_supported}});
    backend.variants = {make_scripted_variant("cg-icc0:fill=1", 0.5)};
    backend.solver.set_cache(cache);
    return trace_trials(backend, solve_count);
  };
  EXPECT_EQ(trace_solver(300, true).back(), "cg-icc0:fill=1");
  EXPECT_THAT(trace_solver(1, true), ElementsAre("cg-icc0:fill=1"));
  EXPECT_THAT(trace_solver(1, false), ElementsAre("cg-gamg"));
}

}  // namespace
}  // namespace solver_advisor::test
