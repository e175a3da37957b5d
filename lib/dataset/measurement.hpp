#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "base/statistics.hpp"
#include "io/files.hpp"

namespace solver_advisor::dataset {

enum class Outcome {
  converged,
  // PETSc reported convergence, but the recomputed residual exceeds the tolerance.
  inaccurate,
  diverged,
  error,
  // The solve reached its time limit.
  timeout,
  // The convergence rate predicted that the solve would exceed its time limit.
  abandoned,
  crashed,
  out_of_memory,
};

[[nodiscard]] std::string to_string(Outcome outcome);

// Returns whether the solve was stopped for being slow. Such a solve has not failed, and its time
// is a lower bound.
[[nodiscard]] constexpr bool was_stopped(Outcome outcome) {
  return outcome == Outcome::timeout || outcome == Outcome::abandoned;
}

// A recomputed residual within this multiple of the tolerance passes.
inline constexpr double kResidualToleranceFactor = 10;

// A row of a measurement table, which times one candidate on one matrix. The members are named
// after the columns, which docs/formats.md defines.
struct Measurement {
  std::string matrix;
  std::string hash;
  std::string family;
  std::string generator;
  std::string seed;
  std::string candidate;
  std::string options;
  std::string machine;
  std::string petsc;
  std::string blas;
  double ranks = 1;
  double threads = 1;
  double rtol = base::kUnknown;
  double matmult_seconds = base::kUnknown;
  Outcome outcome = Outcome::error;
  std::string reason;
  double time_limit = base::kUnknown;
  double seconds = base::kUnknown;
  double symbolic_seconds = base::kUnknown;
  double numeric_seconds = base::kUnknown;
  double setup_seconds = base::kUnknown;
  double iteration_seconds = base::kUnknown;
  double iterations = base::kUnknown;
  double factor_nonzeros = base::kUnknown;
  double peak_bytes = base::kUnknown;
  double residual = base::kUnknown;
  double scaled_residual = base::kUnknown;
  double right_hand_sides = 1;
  double runs = 1;
  double repeat_error = base::kUnknown;
  std::string history;

  // Returns whether the row times an application's own solver, which only `candidate` identifies.
  [[nodiscard]] bool is_application_solver() const { return petsc.empty() && options.empty(); }
};

[[nodiscard]] std::vector<Measurement> parse_measurements(std::string_view text);
[[nodiscard]] std::vector<Measurement> read_measurements(const std::filesystem::path& path);
void write_measurements(const std::filesystem::path& path, const std::vector<Measurement>& rows);

// An append-only measurement table. Each row is in the file before append_row() returns.
class MeasurementLog {
 public:
  // Keeps the rows of an existing table, except a last row that an interrupted write truncated.
  explicit MeasurementLog(const std::filesystem::path& path);

  [[nodiscard]] const std::vector<Measurement>& get_rows() const { return rows_; }
  void append_row(const Measurement& measurement);
  void flush_to_disk() const { file_.flush_to_disk(); }

 private:
  io::AppendFile file_;
  std::vector<Measurement> rows_;
};

}  // namespace solver_advisor::dataset
