#include "config/custom_candidates.hpp"

#include "support/support.hpp"

namespace solver_advisor::config {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(CustomCandidates, IgnoreLetterCaseCommentsLineEndsAndDuplicates) {
  for (const char* text : {"mine: -ksp_type bcgs -pc_type sor",
                           "\xEF\xBB\xBF# comment\r\n\r\n Mine :\t-KSP_type BCGS  "
                           "-pc_type sor # comment\r\n-ksp_type bcgs -pc_type sor\r\n"}) {
    const std::vector<CatalogueEntry> entries = parse_custom_candidates(text);
    ASSERT_EQ(entries.size(), 1) << text;
    EXPECT_EQ(entries[0].id, "mine");
    EXPECT_EQ(entries[0].options, "-ksp_type bcgs -pc_type sor -ksp_norm_type unpreconditioned");
  }
}

TEST(CustomCandidates, GetDistinctIdsAndInferredRequirements) {
  const std::vector<CatalogueEntry> entries = parse_custom_candidates(
      "-ksp_type cg -pc_type hypre\n-ksp_type cg -pc_type hypre -pc_hypre_boomeramg_P_max 2\n");
  EXPECT_EQ(entries.at(1).id, "own-cg-hypre-2");
  EXPECT_EQ(entries[1].solver_class, SolverClass::amg);
  EXPECT_THAT(entries[1].requirements.get_names(), ElementsAre("hypre", "definite"));
}

TEST(CustomCandidates, TreatPreonlyWithLuAsDirect) {
  EXPECT_EQ(parse_custom_candidates("-ksp_type preonly -pc_type lu").at(0).solver_class,
            SolverClass::direct);
}

TEST(CustomCandidates, ReportLineAndReasonOfAnError) {
  for (const auto& [text, expected] : {std::pair("\n-pc_type $(ls)", "line 2: options are used"),
                                       {"ksp_type cg", "is no candidate"},
                                       {"-ksp_type cg", "needs a -pc_type"},
                                       {"<b>: -pc_type ilu", "is no name"},
                                       {"-pc_type ilu -ksp_rtol 0.1", "one tolerance"},
                                       {"# none", "no candidate"}}) {
    const std::string_view content = text;
    const std::string message =
        test::get_error_message([&] { return parse_custom_candidates(content); });
    EXPECT_THAT(message, HasSubstr(expected));
  }
}

}  // namespace
}  // namespace solver_advisor::config
