// Tests the library's use of the heap: allocation failures, leaks and copies.

#include "api_summary.hpp"
#include "host/allocation_tracker.hpp"
#include "io/files.hpp"
#include "io/matrix_file.hpp"

namespace solver_advisor::test {
namespace {

using detail::check;

// Calls the C API and returns the first error status. This function itself allocates nothing.
solver_advisor_status run_api_calls(const char* matrix_path, const char* model_path) {
  solver_advisor_matrix* matrix = nullptr;
  solver_advisor_model* model = nullptr;
  solver_advisor_ranking* ranking = nullptr;
  solver_advisor_diagnoses* diagnoses = nullptr;
  solver_advisor_spmv_time* time = nullptr;
  const char* reason = nullptr;
  solver_advisor_status status = solver_advisor_matrix_read(matrix_path, &matrix);
  const auto is_ok = [&] { return status == SOLVER_ADVISOR_OK; };
  if (is_ok()) status = solver_advisor_model_load(model_path, &model);
  if (is_ok()) status = solver_advisor_recommend(model, matrix, nullptr, &ranking);
  if (is_ok()) status = solver_advisor_ranking_reason(ranking, 1, &reason);
  if (is_ok()) status = solver_advisor_diagnose(matrix, &diagnoses);
  if (is_ok()) status = solver_advisor_spmv_predict(nullptr, matrix, &time);
  solver_advisor_spmv_time_destroy(time);
  solver_advisor_diagnoses_destroy(diagnoses);
  solver_advisor_ranking_destroy(ranking);
  solver_advisor_model_destroy(model);
  solver_advisor_matrix_destroy(matrix);
  return status;
}

TEST(Allocation, FailureAtAnyPointReturnsOutOfMemoryWithoutLeak) {
  const TemporaryDirectory directory;
  const std::string matrix_path = directory / "a";
  io::write_file(matrix_path, io::to_petsc_binary(make_grid_matrix(6, 6, 2)));
  const auto run_calls = [&] {
    return run_api_calls(matrix_path.c_str(), SOLVER_ADVISOR_FIXTURES "/format-4.model");
  };
  check(run_calls());
  const std::int64_t initial_bytes = heap::live_bytes;
  std::int64_t allocation_limit = 0;
  for (solver_advisor_status status = SOLVER_ADVISOR_FAILED; status != SOLVER_ADVISOR_OK;
       ++allocation_limit) {
    heap::remaining_allocation_count = allocation_limit;
    status = run_calls();
    heap::remaining_allocation_count = -1;
    ASSERT_EQ(heap::live_bytes, initial_bytes) << allocation_limit;
    ASSERT_TRUE(status == SOLVER_ADVISOR_OUT_OF_MEMORY || status == SOLVER_ADVISOR_OK)
        << solver_advisor_last_error();
  }
  EXPECT_GT(allocation_limit, 100);
}

TEST(Allocation, RepeatedCallsDoNotLeak) {
  const sparse::Matrix grid = make_grid_matrix(3, 3, 0.5);
  const auto request_ranking = [&] {
    const Matrix matrix = make_view(grid);
    solver_advisor_ranking_destroy(detail::call_for_result<solver_advisor_ranking*>(
        solver_advisor_recommend, nullptr, matrix.get(), nullptr));
  };
  summarise_results(make_view(grid));
  const std::int64_t initial_bytes = heap::live_bytes;
  for (int repetition = 0; repetition < 100'000; ++repetition) {
    request_ranking();
    if (repetition % 500 == 0) summarise_results(make_view(grid));
  }
  EXPECT_EQ(heap::live_bytes, initial_bytes);
}

TEST(Allocation, SortedMatrixIsNotCopied) {
  const sparse::Matrix grid = make_grid_matrix(370, 370);
  const std::int64_t initial_bytes = heap::peak_bytes = heap::live_bytes.load();
  static_cast<void>(compute_features(make_view(grid), SOLVER_ADVISOR_FEATURES_BASIC));
  EXPECT_LE(heap::peak_bytes - initial_bytes, 40 * grid.get_row_count());
}

}  // namespace
}  // namespace solver_advisor::test
