// Tests that the library neither depends on nor changes the application's locale, floating-point
// environment and threads.

#include <dlfcn.h>
#include <omp.h>
#include <solver_advisor/learn.h>

#include <atomic>
#include <cfenv>
#include <clocale>
#include <cmath>
#include <thread>

#include "api_summary.hpp"

#include "io/files.hpp"
#include "support/comma_locale.hpp"
#include "support/views.hpp"

namespace {

std::atomic<int> started_thread_count = 0;

}  // namespace

// Interposes on glibc's function to count the threads that are started.
extern "C" [[gnu::visibility("default")]] int pthread_create(  // NOLINT(*-parameter-name)
    pthread_t* thread, const pthread_attr_t* attributes, void* (*start_routine)(void*),
    void* argument) noexcept {
  ++started_thread_count;
  return reinterpret_cast<decltype(&pthread_create)>(dlsym(RTLD_NEXT, "pthread_create"))(
      thread, attributes, start_routine, argument);
}

#ifdef __SANITIZE_ADDRESS__
// glibc's newlocale() never frees its copy of LOCPATH.
extern "C" [[gnu::visibility("default")]] const char* __lsan_default_suppressions() {
  return "leak:argz_add_sep";
}
#endif

namespace solver_advisor::test {
namespace {

using detail::check;
using ::testing::Each;
using ::testing::HasSubstr;

// Trains a model, and returns the contents of the table and the model file.
std::string train_on_matrix(const Matrix& matrix, const TemporaryDirectory& directory) {
  auto* const table = detail::call_for_result<solver_advisor_table*>(
      solver_advisor_table_open, (directory / "times.csv").c_str());
  check(solver_advisor_table_record(table, matrix.get(), "a", 0.5, 0.25, 1));
  check(solver_advisor_table_record(table, matrix.get(), "b", 0.5, 1.5, 1));
  solver_advisor_table_destroy(table);
  check(
      solver_advisor_train((directory / "times.csv").c_str(), (directory / "times.model").c_str()));
  return io::read_file(directory / "times.csv") + io::read_file(directory / "times.model");
}

TEST(ProcessState, ResultsAreIndependentOfLocale) {
  const TemporaryDirectory directory;
  io::write_file(directory / "a",
                 "%%MatrixMarket matrix array real general\n2 2\n1.5\n-.25\n1D-1\n2.5\n");
  const auto compute_results = [&] {
    const Matrix matrix = Matrix::read(directory / "a");
    return summarise_results(matrix) + train_on_matrix(matrix, {});
  };
  const std::string expected = compute_results();
  const ScopedCommaLocale comma_locale;
  ASSERT_STREQ(std::localeconv()->decimal_point, ",");
  EXPECT_TRUE(compute_results() == expected);
  EXPECT_THAT(expected, HasSubstr("-ksp_rtol 0.001"));
}

TEST(ProcessState, StdThreadsAndOpenMpThreadsCanShareModel) {
  const Model model(SOLVER_ADVISOR_FIXTURES "/format-4.model");
  const sparse::Matrix grid = make_grid_matrix(30, 30, 0.5);
  const Matrix matrix = make_view(grid);
  std::vector<std::string> summaries(8);
  {
    std::vector<std::jthread> threads;
    threads.reserve(summaries.size());
    for (std::string& summary : summaries)
      threads.emplace_back([&] { summary = summarise_results(matrix, model); });
  }
  const std::string expected = summarise_results(matrix, model);
  EXPECT_THAT(summaries, Each(expected));
#ifndef __SANITIZE_THREAD__  // ThreadSanitizer does not recognise the barriers of libgomp.
  omp_set_num_threads(3);
  std::vector<int> max_thread_counts(8);
#pragma omp parallel num_threads(8)
  {
    summaries[omp_get_thread_num()] = summarise_results(matrix, model);
    max_thread_counts[omp_get_thread_num()] = omp_get_max_threads();
  }
  EXPECT_THAT(summaries, Each(expected));
  EXPECT_THAT(max_thread_counts, Each(3));
#endif
}

TEST(ProcessState, IsPreservedAtExtremeMatrixScales) {
  constexpr int kTraps = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;
  omp_set_num_threads(5);
  const auto thread_count = count_threads();
  for (const double scale : {1.0, 1e300, 1e-300}) {
    const sparse::Matrix grid = make_grid_matrix(20, 20, 0.5, scale);
    const TemporaryDirectory directory;
    std::feclearexcept(FE_ALL_EXCEPT);
    std::fesetround(FE_UPWARD);
    const bool can_trap = feenableexcept(kTraps) != -1;
    const Matrix matrix = make_view(grid);
    const std::string summary = summarise_results(matrix);
    train_on_matrix(matrix, directory);
    EXPECT_EQ(std::fetestexcept(kTraps), 0);
    EXPECT_EQ(std::fegetround(), FE_UPWARD);
    EXPECT_EQ(fedisableexcept(kTraps), can_trap ? kTraps : 0);
    std::fesetround(FE_TONEAREST);
    EXPECT_THAT(summary,
                ::testing::Not(::testing::ContainsRegex(" -?(nan|inf)\n|invalid SpMV time")));
  }
  EXPECT_EQ(omp_get_max_threads(), 5);
  EXPECT_EQ(count_threads(), thread_count);
}

TEST(ProcessState, ResultsWithTwoThreadsEqualThoseWithOne) {
  const sparse::Matrix grid = make_grid_matrix(300, 301, 0.37, 0.1);
  const int initial_count = started_thread_count;
  const std::string expected = summarise_results(make_view(grid));
  EXPECT_EQ(started_thread_count, initial_count);
  allow_threads(2);
  EXPECT_EQ(summarise_results(make_view(grid)), expected);
  EXPECT_EQ(started_thread_count > initial_count, omp_get_num_procs() > 1);
  allow_threads(1);
  EXPECT_EQ(solver_advisor_allow_threads(0), SOLVER_ADVISOR_INVALID_ARGUMENT);
}

}  // namespace
}  // namespace solver_advisor::test
