// Writes matrices derived from real ones for `solver-advisor collect`. Each keeps its parent's
// family, so cross-validation holds them out together.

#include <CLI/CLI.hpp>
#include <cmath>
#include <filesystem>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/random.hpp"
#include "dataset/corpus.hpp"
#include "features/matrix_statistics.hpp"
#include "io/files.hpp"
#include "io/matrix_file.hpp"
#include "sparse/triplets.hpp"

namespace solver_advisor::bench {
namespace {

constexpr int kMinRowCount = 100;
constexpr double kMaxEntryCount = 4e5;

// A parent with fewer than 1000 rows always gets several layers, up to kMaxEntryCount entries.
int draw_layer_count(const sparse::Matrix& parent, base::Random& random) {
  if (parent.get_row_count() >= 1000 && !random.draw_bernoulli(0.5)) return 1;
  const auto entry_count =
      static_cast<double>(std::ssize(parent.get_csr_view().values) + 2 * parent.get_row_count());
  const double max_layer_count = std::clamp(kMaxEntryCount / entry_count, 1.0, 40.0);
  return static_cast<int>(random.draw_log_uniform(std::min(2.0, max_layer_count), max_layer_count));
}

// Models an implicit time step on an extruded domain: stacks copies of `parent`, couples each
// unknown to its copies in the adjacent layers, and adds a fraction of each row's norm to the
// diagonal.
sparse::Matrix make_derived_matrix(const sparse::Matrix& parent, base::Random& random) {
  const features::MatrixStatistics statistics = features::compute_matrix_statistics(parent);
  const auto row_count = static_cast<int>(parent.get_row_count());
  const int layer_count = draw_layer_count(parent, random);
  const double shift =
      layer_count == 1 || random.draw_bernoulli(0.3) ? random.draw_log_uniform(1e-5, 0.5) : 0;
  const double coupling = random.draw_log_uniform(1e-4, 0.3);
  // Unidirectional coupling makes the matrix block triangular.
  const bool is_unidirectional = random.draw_bernoulli(0.5) && statistics.pairs.difference_sum > 0;
  const bool is_transposed = random.draw_bernoulli(0.5);
  const bool is_interleaved = random.draw_bernoulli(0.3);
  const auto to_global_index = [&](int layer, std::int64_t row) {
    return static_cast<int>(is_interleaved ? row * layer_count + layer
                                           : std::int64_t{layer} * row_count + row);
  };

  std::vector<sparse::Triplet> triplets;
  const auto add_entry = [&](int row, int column, double value) {
    if (is_transposed) std::swap(row, column);
    triplets.push_back({row, column, value});
  };
  for (int layer = 0; layer < layer_count; ++layer) {
    sparse::for_each_entry(parent, [&](std::int64_t row, std::int64_t column, double value) {
      add_entry(to_global_index(layer, row), to_global_index(layer, column), value);
    });
    for (int row = 0; row < row_count; ++row) {
      const int global_row = to_global_index(layer, row);
      const double diagonal = statistics.diagonal[row];
      if (shift > 0)
        add_entry(global_row, global_row,
                  std::copysign(shift * (std::abs(diagonal) + statistics.row_sums[row]), diagonal));
      for (const int adjacent_layer : {layer - 1, is_unidirectional ? -1 : layer + 1}) {
        if (adjacent_layer < 0 || adjacent_layer == layer_count || diagonal == 0) continue;
        add_entry(global_row, global_row, coupling * diagonal);
        add_entry(global_row, to_global_index(adjacent_layer, row), -coupling * diagonal);
      }
    }
  }
  const std::int64_t size = std::int64_t{row_count} * layer_count;
  return sparse::assemble_matrix(size, size, triplets);
}

void write_corpus(const std::filesystem::path& input_directory,
                  const std::filesystem::path& output_directory, int matrices_per_parent,
                  std::uint64_t seed) {
  std::filesystem::create_directories(output_directory);
  std::string manifest = "name\tfamily\tgenerator\tseed\n";
  base::Random seed_generator(seed);
  for (const dataset::MatrixFile& file : dataset::list_matrix_files(input_directory)) try {
      const sparse::Matrix parent = io::read_matrix(file.path);
      if (parent.get_row_count() < kMinRowCount ||
          parent.get_row_count() != parent.get_shape().column_count)
        continue;
      for (int index = 0; index < matrices_per_parent; ++index) {
        const std::uint64_t matrix_seed = seed_generator.draw_index(1'000'000'000);
        base::Random random(matrix_seed);
        const std::string name = base::format("{}~{}", file.name, index);
        io::write_petsc_matrix(output_directory / (name + ".petsc"),
                               make_derived_matrix(parent, random));
        manifest += base::format("{}\t{}\trelatives\t{}\n", name, file.family, matrix_seed);
      }
    } catch (const base::Error& error) {
      if (error.get_code() == base::ErrorCode::job_failed) throw;
      base::print(stderr, "Skipped: {}\n", error.what());
    }
  io::write_file(output_directory / "manifest.tsv", manifest);
}

}  // namespace
}  // namespace solver_advisor::bench

int main(int argc, char** argv) try {
  CLI::App app("Writes shifted and stacked variants of real matrices into a directory.");
  std::string input_directory;
  std::string output_directory;
  int matrices_per_parent = 1;
  std::uint64_t seed = 1;
  app.add_option("INPUT_DIRECTORY", input_directory, "Directory of the parent matrices")
      ->required();
  app.add_option("OUTPUT_DIRECTORY", output_directory)->required();
  app.add_option("--members", matrices_per_parent, "Number of matrices per parent")
      ->capture_default_str();
  app.add_option("--seed", seed, "Random seed of the corpus")->capture_default_str();
  CLI11_PARSE(app, argc, argv);
  solver_advisor::bench::write_corpus(input_directory, output_directory, matrices_per_parent, seed);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
