#include "solve/decision_coordinator.hpp"

#include <array>

#include "solve/scripted_backend.hpp"
#include "support/thread_ranks.hpp"

namespace solver_advisor::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

using Script = std::vector<ScriptedCandidate>;

// Solves one system on two ranks with different scripts, and returns the decisions of each rank.
std::array<std::vector<std::string>, 2> solve_on_two_ranks(
    const std::array<Script, 2>& scripts, const std::array<double, 2>& available_bytes = {}) {
  std::array<std::vector<std::string>, 2> decisions;
  const ThreadRanks ranks(2, [&](const solver_advisor_team& team) {
    const auto reduce_values = [&](std::span<double> values, bool is_maximum) {
      team.reduce(team.context, values.data(), std::ssize(values), static_cast<int>(is_maximum));
    };
    ScriptedBackend backend(scripts.at(team.rank), {},
                            {team.rank, team.ranks, team.ranks_on_node, reduce_values, nullptr});
    backend.available_bytes = available_bytes.at(team.rank);
    backend.solve();
    decisions.at(team.rank) = backend.get_decisions();
  });
  return decisions;
}

TEST(DecisionCoordinator, AppliesAbortAndFallbackOfRootRank) {
  const ScriptedCandidate stagnating{.id = "cg-icc0", .digits_per_iteration = 0};
  const Script root{stagnating, {.id = "cholmod"}, {.id = "umfpack", .setup_seconds = 2}};
  const Script other{
      stagnating, {.id = "cholmod", .setup_seconds = 3}, {.id = "umfpack", .setup_seconds = 2}};
  EXPECT_THAT(solve_on_two_ranks({root, other}),
              Each(ElementsAre("set_up cg-icc0", "set_up cholmod", "done cholmod")));
}

TEST(DecisionCoordinator, FallsBackOnAllRanksAfterBreakdownOnOne) {
  const Script root{{.id = "cg-icc0"}, {.id = "umfpack"}};
  const Script other{{.id = "cg-icc0", .has_setup_breakdown = true}, {.id = "umfpack"}};
  EXPECT_THAT(solve_on_two_ranks({root, other}),
              Each(ElementsAre("set_up cg-icc0", "set_up umfpack", "done umfpack")));
}

TEST(DecisionCoordinator, SkipsOnAllRanksIfOneLacksMemory) {
  const Script script{{.id = "cholmod", .memory_bytes = 1e9}, {.id = "umfpack"}};
  EXPECT_THAT(solve_on_two_ranks({script, script}, {1e12, 1e8}),
              Each(ElementsAre("skip cholmod", "set_up umfpack", "done umfpack")));
}

}  // namespace
}  // namespace solver_advisor::test
