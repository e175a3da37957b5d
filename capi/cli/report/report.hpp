#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "collect/timed_system.hpp"

namespace solver_advisor::cli::report {

struct Options : collect::TimingOptions {
  // The inputs are one matrix file, or any number of tables and directories of tables.
  std::vector<std::string> inputs;
  std::string output_path = "report.html";
  // If the path is empty, a matrix report uses the default model, and a report on tables
  // cross-validates models that are adapted to them.
  std::string model_path;
  std::size_t candidate_count = 7;
  bool should_measure = false;
  std::uint64_t seed = 1;
};

[[nodiscard]] std::string render_matrix_report(const Options& options);
[[nodiscard]] std::string render_tables_report(const Options& options);

void write_report(const Options& options);

}  // namespace solver_advisor::cli::report
