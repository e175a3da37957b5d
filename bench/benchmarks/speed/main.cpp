// Prints the tables of docs/performance.md on the cost of the API calls.
//
//   speed [MAX_NONZERO_COUNT [DIRECTORY...]]

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/format.hpp"
#include "base/random.hpp"
#include "base/statistics.hpp"
#include "base/text.hpp"
#include "dataset/corpus.hpp"
#include "grid_problems.hpp"
#include "io/matrix_file.hpp"
#include "measurements.hpp"
#include "petsc/petsc_system.hpp"
#include "sparse/triplets.hpp"

namespace solver_advisor::bench {
namespace {

using TableRows = std::vector<std::pair<std::string, Metrics>>;

// Models implicit upwind transport through a heterogeneous cube. No training matrix is of this
// kind.
sparse::Matrix generate_transport(double nonzero_count, bool has_dense_row = false,
                                  bool is_shuffled = false) {
  const auto grid_size = static_cast<int>(std::lround(std::cbrt(nonzero_count / 7) + 0.29));
  const int cell_count = grid_size * grid_size * grid_size;
  base::Random random(grid_size);
  std::vector<int> permutation(cell_count);
  std::ranges::iota(permutation, 0);
  if (is_shuffled) random.shuffle_elements(permutation);
  std::vector<sparse::Triplet> entries;
  for (int cell = 0; cell < cell_count; ++cell) {
    entries.push_back({permutation[cell], permutation[cell], 8});
    for (const int stride : {1, grid_size, grid_size * grid_size}) {
      if (cell / stride % grid_size == 0) continue;
      const double conductance = random.draw_uniform(0.5, 1.2);
      entries.push_back({permutation[cell], permutation[cell - stride], -conductance - 0.2});
      entries.push_back({permutation[cell - stride], permutation[cell], -conductance});
    }
    if (has_dense_row) entries.push_back({cell_count / 2, cell, 1.0 / cell_count});
  }
  return sparse::assemble_matrix(cell_count, cell_count, entries);
}

Metrics compute_medians(const std::vector<Metrics>& samples) {
  std::map<std::string, std::vector<double>> values;
  for (const Metrics& metrics : samples) {
    for (const auto& [name, value] : metrics) values[name].push_back(value);
  }
  Metrics medians;
  for (const auto& [name, metric_values] : values)
    medians[name] = base::compute_median(metric_values);
  return medians;
}

void measure_directory(const std::string& directory, TableRows& rows) {
  std::array<std::vector<Metrics>, 2> size_groups;
  for (const dataset::MatrixFile& file : dataset::list_matrix_files(directory)) {
    try {
      const Metrics metrics = measure_api_calls(io::read_matrix(file.path));
      size_groups[metrics.at("nonzeros") < 1e5 ? 0 : 1].push_back(metrics);
    } catch (const std::exception& error) {
      base::print(stderr, "{} is skipped: {}\n", base::to_printable(file.name), error.what());
    }
  }
  for (const std::vector<Metrics>& group : size_groups) {
    if (group.empty()) continue;
    rows.emplace_back(base::format("{} of {}", group.size(),
                                   std::filesystem::canonical(directory).filename().string()),
                      compute_medians(group));
  }
}

std::string format_cell(double value) {
  if (std::isnan(value)) return "";
  return value >= 100 && value < 1e4 ? base::format("{:.0f}", value)
                                     : base::format("{:.3g}", value);
}

void print_table(const TableRows& rows, const std::vector<std::string>& columns) {
  base::print("\n| | {} |\n|---|{}\n", base::join_strings(columns, " | "),
              base::join_strings(std::vector<std::string>(columns.size(), "--:|"), ""));
  for (const auto& [name, metrics] : rows) {
    base::print("| {} |", name);
    for (const std::string& column : columns)
      base::print(" {} |", metrics.contains(column) ? format_cell(metrics.at(column)) : "");
    base::print("\n");
  }
}

void run_benchmarks(double max_nonzero_count, const std::vector<std::string>& directories) {
  // Startup is measured first, while this process is small and fork() is fast.
  const Metrics startup_metrics = measure_startup();
  const double default_nonzero_count = std::min(max_nonzero_count, 1e6);
  const TableRows file_reading_rows{
      {"17 digits", measure_file_reading(generate_transport(3 * default_nonzero_count), 17)},
      {"6 digits", measure_file_reading(generate_transport(3 * default_nonzero_count), 6)}};
  TableRows rows;
  for (int exponent = 2; std::pow(10, exponent) <= max_nonzero_count; ++exponent)
    rows.emplace_back("transport", measure_api_calls(generate_transport(std::pow(10, exponent))));
  rows.emplace_back("dense row",
                    measure_api_calls(generate_transport(default_nonzero_count, true)));
  rows.emplace_back("shuffled",
                    measure_api_calls(generate_transport(default_nonzero_count, false, true)));
  rows.emplace_back("unsorted columns", measure_api_calls(generate_transport(default_nonzero_count),
                                                          StorageLayout::unsorted_csr));
  rows.emplace_back("64-bit indices", measure_api_calls(generate_transport(default_nonzero_count),
                                                        StorageLayout::csr_int64));
  rows.emplace_back(
      "CSC", measure_api_calls(generate_transport(default_nonzero_count), StorageLayout::csc));
  std::vector<Metrics> grid_metrics;
  for (const std::string& kind : get_grid_problem_kinds()) {
    const int dimension_count = 2 + static_cast<int>(grid_metrics.size() % 2);
    grid_metrics.push_back(measure_api_calls(
        make_grid_problem(kind, dimension_count, default_nonzero_count, 900 + grid_metrics.size())
            .matrix));
  }
  rows.emplace_back(base::format("{} kinds of PDE", grid_metrics.size()),
                    compute_medians(grid_metrics));
  for (const std::string& directory : directories) measure_directory(directory, rows);

  print_table(rows, {"nonzeros", "MatMult, ms", "lower bound", "validation", "Basic",
                     "speedup over PETSc", "two-thread speedup", "bytes per row", "noise, %"});
  print_table(rows, {"nonzeros", "C", "C++", "Fortran", "adapter", "CLI", "C++, full ranking",
                     "diagnoses", "SpMV prediction"});
  print_table(file_reading_rows, {"MB", "MB/s", "speedup over Eigen"});
  print_table({{"from loading to the first advice", startup_metrics}}, {"ms", "MB", "CLI run, ms"});
}

}  // namespace
}  // namespace solver_advisor::bench

int main(int argc, char** argv) try {
  using namespace solver_advisor;
  const double max_nonzero_count = argc > 1 ? base::parse_number<double>(argv[1]).value_or(0) : 1e8;
  if (!(max_nonzero_count >= 1000))
    throw std::runtime_error("usage: speed [MAX_NONZERO_COUNT [DIRECTORY...]]");
  worker::initialise_petsc();
  bench::run_benchmarks(max_nonzero_count, {argv + std::min(argc, 2), argv + argc});
  return PetscFinalize();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
