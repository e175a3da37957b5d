#include <cstdio>
#include <solver_advisor/solver_advisor.hpp>
#include <unsupported/Eigen/SparseExtra>

#include "base/format.hpp"
#include "base/statistics.hpp"
#include "base/text.hpp"
#include "io/files.hpp"
#include "measurements.hpp"

namespace solver_advisor::bench {

std::string capture_command_output(const std::string& command) {
  FILE* const pipe = popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor)
  std::string output(4096, '\0');
  output.resize(std::fread(output.data(), 1, output.size(), pipe));
  if (pclose(pipe) != 0) throw std::runtime_error(command + " failed");
  return output;
}

Metrics measure_file_reading(const sparse::Matrix& matrix, int digit_count) {
  std::string text = base::format("%%MatrixMarket matrix coordinate real general\n{0} {0} {1}\n",
                                  matrix.get_row_count(), matrix.get_csr_view().values.size());
  // Entries are written in column-major order, as in the SuiteSparse Matrix Collection.
  sparse::for_each_entry(matrix, [&](std::int64_t row, std::int64_t column, double value) {
    text += base::format("{} {} {:.{}g}\n", column + 1, row + 1, value, digit_count);
  });
  const io::TemporaryDirectory directory;
  io::write_file(directory / "a.mtx", text);
  double library_seconds = base::kInfinity;
  double eigen_seconds = base::kInfinity;
  for (int round = 0; round < 3; ++round) {
    base::Stopwatch stopwatch;
    static_cast<void>(Matrix::read(directory / "a.mtx"));
    library_seconds = std::min(library_seconds, stopwatch.get_elapsed_seconds());
    stopwatch = {};
    Eigen::SparseMatrix<double> eigen_matrix;
    Eigen::loadMarket(eigen_matrix, directory / "a.mtx");
    eigen_seconds = std::min(eigen_seconds, stopwatch.get_elapsed_seconds());
  }
  const double megabytes = static_cast<double>(text.size()) / 1e6;
  return {{"MB", megabytes},
          {"MB/s", megabytes / library_seconds},
          {"speedup over Eigen", eigen_seconds / library_seconds}};
}

Metrics measure_startup() {
  std::vector<double> seconds;
  std::vector<double> bytes;
  std::vector<double> cli_seconds;
  for (int round = 0; round < 15; ++round) {
    const std::vector<std::string> fields = base::split_string(capture_command_output(
        base::format("'{}' '{}'", SOLVER_ADVISOR_FIRST_ADVICE, SOLVER_ADVISOR_LIBRARY)));
    seconds.push_back(base::parse_number<double>(fields.at(0)).value_or(base::kUnknown));
    bytes.push_back(base::parse_number<double>(fields.at(1)).value_or(base::kUnknown));
    const base::Stopwatch stopwatch;
    static_cast<void>(capture_command_output(base::format(
        "exec '{}' advise '{}' --options", SOLVER_ADVISOR_PROGRAM, SOLVER_ADVISOR_MATRIX)));
    cli_seconds.push_back(stopwatch.get_elapsed_seconds());
  }
  return {{"ms", 1000 * base::compute_median(seconds)},
          {"MB", base::compute_median(bytes) / 1e6},
          {"CLI run, ms", 1000 * base::compute_median(cli_seconds)}};
}

}  // namespace solver_advisor::bench
