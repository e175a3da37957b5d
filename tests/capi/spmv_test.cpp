#include <link.h>

#include <array>
#include <cfenv>
#include <cstdint>
#include <ranges>
#include <thread>

#include "platform/affinity.hpp"
#include "test_helpers.hpp"

namespace solver_advisor::test {
namespace {

using ::testing::HasSubstr;

constexpr int kRowCount = 70 * 50;

const sparse::Matrix& get_grid() {
  static const sparse::Matrix grid = make_grid_matrix(70, 50);
  return grid;
}

// Predicts the SpMV time of the grid matrix's first `row_count` rows.
SpmvTime predict_leading_rows(int row_count, const Profile& profile = {}) {
  const auto& view = get_grid().get_csr_view();
  return predict_spmv(row_count, kRowCount, view.offsets[row_count], view.offsets.data(),
                      view.indices.data(), 0, profile);
}

std::string list_loaded_libraries() {
  std::string names;
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t, void* output) {
        static_cast<std::string*>(output)->append(library->dlpi_name).append("\n");
        return 0;
      },
      &names);
  return names;
}

// The first two tests need a process in which no SpMV time was predicted yet, as under CTest.
TEST(SpmvApi, LoadsOneDnnOnFirstPrediction) {
  EXPECT_FALSE(rank_test_matrix().empty());
  EXPECT_THAT(list_loaded_libraries(), ::testing::Not(HasSubstr("dnnl")));
  predict_leading_rows(kRowCount);
  EXPECT_THAT(list_loaded_libraries(), HasSubstr("dnnl"));
}

TEST(SpmvApi, FirstPredictionPreservesProcessState) {
  get_grid();
  const auto thread_count = count_threads();
  const cpu_set_t initial_mask = platform::Affinity::get_current().cpu_mask;
  setenv("OMP_PROC_BIND", "true", 1);
  std::feclearexcept(FE_ALL_EXCEPT);
  predict_leading_rows(kRowCount);
  EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT), 0);
  EXPECT_EQ(count_threads(), thread_count);
  const cpu_set_t final_mask = platform::Affinity::get_current().cpu_mask;
  EXPECT_TRUE(CPU_EQUAL(&initial_mask, &final_mask));
}

TEST(SpmvApi, PredictsIntervalForOneCoreByDefault) {
  const SpmvTime time = predict_leading_rows(kRowCount);
  EXPECT_TRUE(0 < time.low && time.low < time.seconds && time.seconds < time.high);
  EXPECT_EQ(time.busy_cores, 1);
  EXPECT_NE(time.machine, "");
}

TEST(SpmvApi, PredictsShorterTimeForFewerRows) {
  EXPECT_LT(predict_leading_rows(1000).seconds, predict_leading_rows(kRowCount).seconds / 2);
}

TEST(SpmvApi, PredictionIsIndependentOfIndexBaseAndWidth) {
  const auto to_one_based = [](const auto& indices) {
    return indices | std::views::transform([](std::int64_t index) { return index + 1; }) |
           std::ranges::to<std::vector>();
  };
  const auto& view = get_grid().get_csr_view();
  EXPECT_EQ(predict_spmv(1000, kRowCount, view.offsets[1000], to_one_based(view.offsets).data(),
                         to_one_based(view.indices).data(), 1)
                .seconds,
            predict_leading_rows(1000).seconds);
}

TEST(SpmvApi, ThreadsCanPredictConcurrently) {
  constexpr int kThreadCount = 6;
  const auto predict_seconds = [](int thread_index) {
    return predict_leading_rows(500 * (thread_index + 1)).seconds;
  };
  std::array<double, kThreadCount> seconds{};
  {
    std::array<std::jthread, kThreadCount> threads;
    for (int index = 0; index < kThreadCount; ++index) {
      threads[index] = std::jthread([&, index] {
        for (int repetition = 0; repetition < 10; ++repetition)
          seconds[index] = predict_seconds(index);
      });
    }
  }
  for (int index = 0; index < kThreadCount; ++index)
    EXPECT_EQ(seconds[index], predict_seconds(index));
}

TEST(SpmvApi, RejectsInvalidPattern) {
  const std::array offsets{0, 1, 2};
  const std::array indices{0, 2};
  const auto get_message = [&](int column_count, int index_base) {
    return get_api_error(SOLVER_ADVISOR_INVALID_MATRIX, [&] {
      return predict_spmv(2, column_count, 2, offsets.data(), indices.data(), index_base);
    });
  };
  EXPECT_THAT(get_message(2, 0), HasSubstr("row 1 has column index 2"));
  EXPECT_THAT(get_message(3, 1), HasSubstr("index_base"));
}

TEST(SpmvApi, RejectsNullHandles) {
  solver_advisor_spmv_time* time = nullptr;
  EXPECT_EQ(solver_advisor_spmv_predict(nullptr, nullptr, &time), SOLVER_ADVISOR_INVALID_ARGUMENT);
  double seconds = 0;
  EXPECT_EQ(solver_advisor_spmv_time_seconds(time, &seconds), SOLVER_ADVISOR_INVALID_ARGUMENT);
}

TEST(SpmvApi, RejectsEmptyProfilePath) {
  EXPECT_THAT(get_api_error(SOLVER_ADVISOR_INVALID_FILE, [] { return Profile(""); }),
              HasSubstr("`path` is empty"));
}

TEST(SpmvApi, RejectsMalformedProfile) {
  EXPECT_THAT(get_api_error(SOLVER_ADVISOR_INVALID_MODEL,
                            [] { return Profile(SOLVER_ADVISOR_FIXTURES "/format-1.csv"); }),
              ::testing::ContainsRegex("format-1.csv: .*not a profile"));
}

// The expected values are those of the release that wrote the fixture.
TEST(SpmvApi, ReproducesPredictionOfFormat1Profile) {
  const SpmvTime time =
      predict_leading_rows(kRowCount, Profile(SOLVER_ADVISOR_FIXTURES "/format-1.profile"));
  EXPECT_NEAR(time.seconds, 1.17872e-5, 1e-9);
  EXPECT_EQ(time.machine, "AMD EPYC (25/1)");
  EXPECT_EQ(time.busy_cores, 2);
  EXPECT_TRUE(time.calibrated);
}

}  // namespace
}  // namespace solver_advisor::test
