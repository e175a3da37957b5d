#include "solve/decision_log.hpp"

#include "support/support.hpp"

namespace solver_advisor::test {
namespace {

using ::testing::HasSubstr;

TEST(DecisionLog, IgnoresCaseWhitespaceCommentsAndOtherSolvers) {
  const auto entries = solve::parse_log(
      "\xEF\xBB\xBF# comment\r\n\r\nOther 1 0 done a\r\n KSP1\t2  30 Set_Up CG-icc0 two  words\r\n",
      "ksp1");
  ASSERT_EQ(entries.size(), 1);
  EXPECT_EQ(solve::format_log_line("ksp1", entries[0]), "ksp1 2 30 set_up cg-icc0 two words");
}

TEST(DecisionLog, QuotesMalformedLineInError) {
  EXPECT_THAT(get_error_message([] { return solve::parse_log("ksp1 1 0 setup a", "ksp1"); }),
              HasSubstr("'ksp1 1 0 setup a'"));
}

TEST(ReplayLog, RejectsLogOfOtherSolver) {
  EXPECT_THAT(get_error_message([] { return solve::ReplayLog("ksp2 1 0 done a", "ksp1"); }),
              HasSubstr("no entry for the solver 'ksp1'"));
}

TEST(ReplayLog, OmitsSkippedCandidates) {
  solve::ReplayLog log("ksp1 1 0 skip a\nksp1 1 0 set_up b\nksp1 1 9 done b\n", "ksp1");
  ASSERT_TRUE(log.begin_solve(1));
  EXPECT_EQ(log.pop_decision().value().candidate, "b");
  EXPECT_FALSE(log.pop_decision().has_value());
}

}  // namespace
}  // namespace solver_advisor::test
