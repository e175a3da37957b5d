#include <solver_advisor/learn.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "io/system_file.hpp"
#include "test_helpers.hpp"

namespace solver_advisor::test {
namespace {

namespace fs = std::filesystem;
using detail::call_for_result;

class CaptureApi : public ::testing::Test {
 protected:
  // Simulates a run in which every `failure_period`-th solve fails. The right-hand side of a solve
  // is filled with its 1-based index.
  void capture_run(double max_bytes, int solve_count, int failure_period) const {
    const sparse::Matrix grid = make_grid_matrix(10, 10);
    const Matrix matrix = make_view(grid);
    const detail::UniqueHandle<solver_advisor_capture> capture(
        call_for_result<solver_advisor_capture*>(solver_advisor_capture_create,
                                                 output_directory_.c_str(), max_bytes),
        solver_advisor_capture_destroy);
    for (int solve_index = 1; solve_index <= solve_count; ++solve_index) {
      const int has_failed = solve_index % failure_period == 0 ? 1 : 0;
      if (call_for_result<int>(solver_advisor_capture_offer, capture.get(), 100, 460, 0,
                               has_failed) == 0)
        continue;
      const std::vector<double> b(100, solve_index);
      const solver_advisor_system system{.size = sizeof system,
                                         .name = "../p",
                                         .matrix = matrix.get(),
                                         .b = b.data(),
                                         .rtol = 0.1};
      detail::check(solver_advisor_capture_save(capture.get(), &system));
    }
  }

  [[nodiscard]] std::set<fs::path> list_files() const {
    return {fs::directory_iterator(output_directory_), fs::directory_iterator()};
  }

  [[nodiscard]] auto count_failed_systems() const {
    return std::ranges::count_if(
        list_files(), [](const fs::path& path) { return io::read_system(path).has_failed; });
  }

 private:
  TemporaryDirectory directory_;
  std::string output_directory_ = directory_ / "systems";
};

TEST_F(CaptureApi, SamplesRunUniformly) {
  capture_run(1e9, 4000, 777);
  std::array<int, 4> count_by_quarter{};
  for (const fs::path& path : list_files())
    ++count_by_quarter.at(static_cast<std::size_t>(io::read_system(path).b[0] - 1) / 1000);
  EXPECT_EQ(list_files().size(), 32);
  EXPECT_THAT(count_by_quarter, ::testing::Each(::testing::Ge(6)));
}

TEST_F(CaptureApi, KeepsAllFailuresIfTheyAreRare) {
  capture_run(1e9, 4000, 777);
  EXPECT_EQ(count_failed_systems(), 5);
}

TEST_F(CaptureApi, KeepsConvergedSystemsIfFailuresAreFrequent) {
  capture_run(50'000, 300, 2);
  EXPECT_GT(count_failed_systems(), 0);
  EXPECT_LT(count_failed_systems(), list_files().size());
}

TEST_F(CaptureApi, RespectsSizeLimit) {
  capture_run(50'000, 300, 2);
  std::uintmax_t total_bytes = 0;
  for (const fs::path& path : list_files()) total_bytes += fs::file_size(path);
  EXPECT_THAT(total_bytes, ::testing::AllOf(::testing::Gt(40'000), ::testing::Le(50'000)));
}

TEST_F(CaptureApi, PreservesFilesOfEarlierRun) {
  capture_run(1e9, 3, 9);
  const std::set<fs::path> earlier_files = list_files();
  capture_run(50'000, 300, 2);
  EXPECT_THAT(list_files(), ::testing::IsSupersetOf(earlier_files));
  EXPECT_GT(list_files().size(), earlier_files.size());
}

}  // namespace
}  // namespace solver_advisor::test
