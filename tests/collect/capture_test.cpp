#include "collect/capture.hpp"

#include "support/support.hpp"

namespace solver_advisor::collect {
namespace {

using ::testing::HasSubstr;

// Passes `solve_count` solves to a Capture, and returns the names of the files that remain.
std::vector<std::string> capture_solves(int solve_count, bool has_failed) {
  const test::TemporaryDirectory directory;
  Capture capture(directory / "systems", 1e6);
  const sparse::LinearSystem system{
      .matrix = test::to_sparse({{2}}), .b = {1}, .initial_guess = {0}, .has_failed = has_failed};
  for (int index = 0; index < solve_count; ++index) {
    if (capture.should_save(1, 1, 0, has_failed)) capture.save_system(system, "flow/p");
  }
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(directory / "systems"))
    names.push_back(entry.path().filename());
  return names;
}

TEST(Capture, KeepsAtMostTheMaximumSystemCount) {
  EXPECT_EQ(capture_solves(100, /*has_failed=*/false).size(), Capture::kMaxSystemCount);
}

TEST(Capture, NamesAFileAfterItsSolverAndOutcome) {
  EXPECT_THAT(capture_solves(1, /*has_failed=*/true),
              ::testing::ElementsAre(::testing::MatchesRegex("flow_p_.+_000001_failed\\.petsc")));
}

TEST(Capture, RejectsAnEmptyDirectoryPath) {
  EXPECT_THAT(test::get_error_message([] { return Capture("", 1); }),
              HasSubstr("`directory` must not be empty"));
}

TEST(Capture, RejectsANegativeSizeLimit) {
  EXPECT_THAT(test::get_error_message([] { return Capture("systems", -1); }),
              HasSubstr("`max_bytes` must be positive, but is -1"));
}

}  // namespace
}  // namespace solver_advisor::collect
