#include "spmv/probe.hpp"

#include <algorithm>
#include <atomic>

#include "base/random.hpp"
#include "base/statistics.hpp"
#include "base/stopwatch.hpp"
#include "spmv/reference_spmv.hpp"

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

namespace solver_advisor::spmv {
namespace {

// Flushes explicitly, because sweeping an array larger than the last-level cache would exceed the
// probe's time budget. On other architectures this is a no-op, so the memory costs equal the cache
// costs.
void flush_cache_line([[maybe_unused]] const void* address) {
#if defined(__x86_64__)
  _mm_clflush(address);
#elif defined(__aarch64__)
  asm volatile("dc civac, %0" : : "r"(address) : "memory");
#endif
}

template <class T>
void flush_from_cache(const std::vector<T>& elements) {
  for (std::size_t index = 0; index < elements.size(); index += 64 / sizeof(T))
    flush_cache_line(&elements[index]);
}

void flush_from_cache(const ReferenceSpmv& kernel) {
  flush_from_cache(kernel.pattern.offsets);
  flush_from_cache(kernel.pattern.indices);
  flush_from_cache(kernel.values);
  flush_from_cache(kernel.x);
  flush_from_cache(kernel.y);
}

// The column indices of a row may be unsorted and may contain duplicates.
template <class LengthFunction, class ColumnFunction>
ReferenceSpmv make_kernel(int row_count, int column_count, const LengthFunction& get_row_length,
                          const ColumnFunction& map_column) {
  Pattern pattern{.column_count = column_count};
  for (int row = 0; row < row_count; ++row)
    pattern.offsets.push_back(pattern.offsets.back() + get_row_length());
  pattern.indices.resize(pattern.offsets.back());
  for (int row = 0; row < row_count; ++row) {
    for (int entry = pattern.offsets[row]; entry < pattern.offsets[row + 1]; ++entry) {
      pattern.indices[entry] = map_column(row + entry - pattern.offsets[row]);
    }
  }
  return ReferenceSpmv(std::move(pattern));
}

template <class LengthFunction>
ReferenceSpmv make_banded_kernel(int row_count, const LengthFunction& get_row_length) {
  return make_kernel(row_count, row_count + 100, get_row_length, [](int column) { return column; });
}

// Records the minimum measured time of an SpMV kernel.
struct Microbenchmark {
  void measure_time(int repetition_count) {
    std::atomic_thread_fence(std::memory_order_seq_cst);
    for (; repetition_count > 0; --repetition_count) {
      const base::Stopwatch stopwatch;
      kernel.multiply_vector();
      min_seconds = std::min(min_seconds, stopwatch.get_elapsed_seconds());
    }
  }

  [[nodiscard]] double get_entry_count() const {
    return static_cast<double>(kernel.pattern.get_entry_count());
  }
  [[nodiscard]] double get_step_count() const {
    return get_entry_count() + kernel.pattern.get_row_count();
  }
  [[nodiscard]] double get_seconds_per_step() const { return min_seconds / get_step_count(); }
  [[nodiscard]] double get_seconds_per_byte() const {
    return min_seconds / (12 * get_entry_count() + 20.0 * kernel.pattern.get_row_count());
  }
  // The lower bound keeps the result positive despite timing noise.
  [[nodiscard]] double get_excess_seconds(double step_seconds) const {
    return std::max(min_seconds - get_step_count() * step_seconds, 0.1 * min_seconds);
  }

  ReferenceSpmv kernel;
  double min_seconds = base::kInfinity;
};

Microbenchmark make_short_row_benchmark() {
  return {make_banded_kernel(2'000, [] { return 5; })};
}

}  // namespace

double probe_short_row_step_seconds() {
  Microbenchmark benchmark = make_short_row_benchmark();
  benchmark.measure_time(30);
  return benchmark.get_seconds_per_step();
}

UnitCosts probe_unit_costs() {
  constexpr double kBudgetSeconds = 0.025;
  constexpr int kColumnCount = 500'000;
  constexpr int kIrregularRowCount = 40'000;
  const base::Stopwatch stopwatch;
  base::Random random(1);
  const auto get_row_length = [] { return 5; };
  const auto draw_column = [&](int /*column*/) {
    return static_cast<int>(random.draw_index(kColumnCount));
  };
  Microbenchmark short_rows = make_short_row_benchmark();
  Microbenchmark long_rows{make_banded_kernel(100, [] { return 100; })};
  // The row count exceeds the branch predictor's capacity. A row's length differs from the previous
  // row's with probability 6/7.
  Microbenchmark irregular_rows{
      make_banded_kernel(kIrregularRowCount, [&] { return random.draw_integer(2, 8); })};
  Microbenchmark cached_band{make_banded_kernel(40'000, [] { return 7; })};
  Microbenchmark cold_band{make_banded_kernel(20'000, [] { return 7; })};
  Microbenchmark cached_x{make_kernel(16'000, kColumnCount, get_row_length, draw_column)};
  // The row count is small, so that few cache lines of x are loaded twice.
  Microbenchmark cold_x{make_kernel(2'000, kColumnCount, get_row_length, draw_column)};

  // The benchmarks are interleaved in rounds, so that frequency scaling or a transient load does
  // not bias one unit cost.
  do {
    short_rows.measure_time(10);
    long_rows.measure_time(10);
    irregular_rows.measure_time(1);
    cached_band.measure_time(3);
    cached_x.measure_time(3);
    flush_from_cache(cold_band.kernel);
    cold_band.measure_time(1);
    for (const int column : cold_x.kernel.pattern.indices)
      flush_cache_line(&cold_x.kernel.x[column]);
    cold_x.measure_time(1);
  } while (stopwatch.get_elapsed_seconds() < kBudgetSeconds);

  const double step_seconds = short_rows.get_seconds_per_step();
  const double cache_miss_seconds =
      cached_x.get_excess_seconds(step_seconds) / cached_x.get_entry_count();
  return {
      .short_row_step_seconds = step_seconds,
      .long_row_step_seconds = long_rows.get_seconds_per_step(),
      .branch_miss_seconds =
          irregular_rows.get_excess_seconds(step_seconds) / (kIrregularRowCount * 6.0 / 7),
      .cache_byte_seconds = cached_band.get_seconds_per_byte(),
      .memory_byte_seconds =
          std::max(cached_band.get_seconds_per_byte(), cold_band.get_seconds_per_byte()),
      .cache_miss_seconds = cache_miss_seconds,
      .memory_miss_seconds = std::max(
          cache_miss_seconds, cold_x.get_excess_seconds(step_seconds) / cold_x.get_entry_count())};
}

}  // namespace solver_advisor::spmv
