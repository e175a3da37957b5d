// Measures the cost of predicting a MatMult's time through each API, relative to the MatMult
// itself.
//
// Usage: spmv-cost [--benchmark_filter=...]

#include <benchmark/benchmark.h>
#include <solver_advisor/petsc.h>
#include <algorithm>

#include <functional>
#include <solver_advisor/solver_advisor.hpp>

#include "base/format.hpp"
#include "base/statistics.hpp"
#include "petsc/petsc_system.hpp"
#include "spmv/generator.hpp"
#include "spmv/probe.hpp"

namespace solver_advisor::bench {
namespace {

// The seeds are outside the training corpus. Eleven consecutive seeds cover all families.
constexpr std::uint64_t kFirstSeed = 500'000;
constexpr std::uint64_t kFamilyCount = 11;

// Evicts the matrix and the network from all caches before each call of `function`.
double measure_cold_seconds(const std::function<void()>& function) {
  static std::vector<std::int64_t> eviction_buffer(16'000'000, 1);
  std::vector<double> durations;
  for (int repetition = 0; repetition < 3; ++repetition) {
    benchmark::DoNotOptimize(std::ranges::fold_left(eviction_buffer, std::int64_t{0}, std::plus()));
    const base::Stopwatch stopwatch;
    function();
    durations.push_back(stopwatch.get_elapsed_seconds());
  }
  return base::compute_median(durations);
}

// Each iteration measures one family, and each counter holds the maximum over the families.
void benchmark_prediction(benchmark::State& state, double entry_count) {
  const auto record_maximum = [&](const std::string& name, double value) {
    state.counters[name] = std::max<double>(state.counters[name], value);
  };
  for (std::uint64_t seed = kFirstSeed; state.KeepRunning(); ++seed) {
    // The generated size is approximate, so the request grows until the pattern has `entry_count`
    // entries.
    spmv::Pattern pattern;
    for (double requested_count = entry_count;
         static_cast<double>(pattern.get_entry_count()) < entry_count; requested_count *= 1.2) {
      pattern = spmv::generate_pattern_of_size(seed, requested_count).pattern;
    }
    const worker::PetscSystem system(pattern.get_view(), pattern.column_count);
    const auto call_cpp_api = [&] {
      benchmark::DoNotOptimize(predict_spmv(pattern.get_row_count(), pattern.column_count,
                                            pattern.get_entry_count(), pattern.offsets.data(),
                                            pattern.indices.data()));
    };
    const auto call_petsc_adapter = [&] {
      solver_advisor_spmv_time* prediction = nullptr;
      worker::check_petsc(
          solver_advisor_petsc_spmv_predict(system.get_matrix(), nullptr, &prediction));
      solver_advisor_spmv_time_destroy(prediction);
    };
    const double cold_seconds = measure_cold_seconds(call_petsc_adapter);
    record_maximum("cold_ms", 1000 * cold_seconds);
    record_maximum("cold_spmvs", cold_seconds / system.measure_matmult_seconds());
    record_maximum("adapter_ms", 1000 * base::measure_median_seconds(call_petsc_adapter, 0.005));
    record_maximum("cpp_ms", 1000 * base::measure_median_seconds(call_cpp_api, 0.005));
  }
}

void benchmark_first_call(benchmark::State& state) {
  const std::array offsets{0, 1};
  while (state.KeepRunning())
    benchmark::DoNotOptimize(predict_spmv(1, 1, 1, offsets.data(), offsets.data()));
}

void benchmark_probe(benchmark::State& state) {
  while (state.KeepRunning()) benchmark::DoNotOptimize(spmv::probe_unit_costs());
}

}  // namespace
}  // namespace solver_advisor::bench

int main(int argc, char** argv) {
  using namespace solver_advisor;
  benchmark::Initialize(&argc, argv);
  benchmark::SetDefaultTimeUnit(benchmark::kMillisecond);
  worker::initialise_petsc();
  benchmark::RegisterBenchmark("first_call", bench::benchmark_first_call)->Iterations(1);
  benchmark::RegisterBenchmark("probe", bench::benchmark_probe)->Iterations(1);
  for (const double entry_count : {1e2, 1e4, 2e5, 2e6, 1e7, 5e7}) {
    benchmark::RegisterBenchmark(base::format("entries/{:.0f}", entry_count).c_str(),
                                 bench::benchmark_prediction, entry_count)
        ->Iterations(bench::kFamilyCount);
  }
  benchmark::RunSpecifiedBenchmarks();
  return PetscFinalize();
}
