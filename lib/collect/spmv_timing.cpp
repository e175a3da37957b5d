#include "collect/spmv_timing.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/error.hpp"
#include "base/stopwatch.hpp"
#include "collect/worker_process.hpp"
#include "io/files.hpp"
#include "platform/machine.hpp"
#include "platform/memory.hpp"

namespace solver_advisor::collect {
namespace {

// Limits the current pattern to a quarter of the memory, and the stored encodings to another.
void apply_memory_limit(spmv::CalibrationOptions& options) {
  constexpr double kBytesPerEntry = 32;
  constexpr double kBytesPerEncoding = 150e3;
  const double budget_bytes = platform::query_memory_limit_bytes() / 4;
  // Each busy core holds a copy of the pattern; generating and sending it takes two more.
  const int copy_count = options.timing_config.busy_core_count + 2;
  options.max_entries = std::min(options.max_entries, budget_bytes / (kBytesPerEntry * copy_count));
  options.max_patterns =
      std::min(options.max_patterns, static_cast<std::size_t>(budget_bytes / kBytesPerEncoding));
}

}  // namespace

TimedPrediction time_prediction(const spmv::Predictor& predictor, const sparse::Matrix& matrix) {
  const base::Stopwatch stopwatch;
  return {predictor.predict_time(spmv::sample_matrix(matrix)), stopwatch.get_elapsed_seconds()};
}

SpmvMeasurement measure_spmv(const sparse::Matrix& matrix, platform::TimingConfig timing_config) {
  timing_config.busy_core_count =
      std::min(timing_config.busy_core_count, platform::count_usable_cores());
  return {.seconds = WorkerProcess().time_matmult(spmv::extract_pattern(matrix), timing_config),
          .processor = platform::detect_machine().processor,
          .busy_core_count = timing_config.busy_core_count};
}

void validate_calibration(const spmv::CalibrationOptions& options,
                          const std::string& profile_path) {
  const int usable_core_count = platform::count_usable_cores();
  if (options.timing_config.busy_core_count > usable_core_count) {
    base::throw_error(base::ErrorCode::invalid_argument,
                      "--busy-cores is {}, but this process may use only {} cores.",
                      options.timing_config.busy_core_count, usable_core_count);
  }
  const std::filesystem::path directory = std::filesystem::absolute(profile_path).parent_path();
  if (access((directory / ".").c_str(), W_OK) != 0 || std::filesystem::is_directory(profile_path)) {
    base::throw_error(base::ErrorCode::job_failed,
                      "cannot write {}. --out must name a file in a writable directory.",
                      profile_path);
  }
}

spmv::CalibrationSummary calibrate_machine(spmv::CalibrationOptions options,
                                           const std::string& profile_path) {
  apply_memory_limit(options);
  WorkerProcess worker;
  spmv::CalibrationSummary summary =
      spmv::calibrate_profile(options, [&](const spmv::Pattern& pattern) {
        return worker.time_matmult(pattern, options.timing_config);
      });
  summary.profile.petsc_version = worker.get_petsc_version();
  io::write_file(profile_path, spmv::serialise_profile(summary.profile));
  return summary;
}

}  // namespace solver_advisor::collect
