// Writes the unstructured matrices of the training corpus for `solver-advisor collect`.

#include <CLI/CLI.hpp>
#include <cmath>
#include <filesystem>

#include "application_problems.hpp"
#include "base/format.hpp"
#include "io/files.hpp"
#include "io/petsc_triangle.hpp"
#include "sparse/triplets.hpp"

namespace solver_advisor::bench {
namespace {

struct CorpusOptions {
  std::string output_directory;
  int matrices_per_kind = 30;
  double min_nonzero_count = 5e3;
  double max_nonzero_count = 3e5;
  std::uint64_t seed = 1;
};

// The first attempt measures the nonzeros per node, so that the second has about `nonzero_count`.
sparse::Matrix generate_with_nonzero_count(double nonzero_count, MatrixGenerator generator,
                                           std::uint64_t seed) {
  constexpr double kMinNodeCount = 200;
  Operator matrix;
  double node_count = std::max(kMinNodeCount, nonzero_count / 100);
  for (int attempt = 0; attempt < 2; ++attempt) {
    base::Random random(seed);
    matrix = generator(static_cast<int>(node_count), random);
    node_count = std::max(kMinNodeCount,
                          node_count * nonzero_count / static_cast<double>(matrix.nonZeros()));
  }
  std::vector<sparse::Triplet> triplets;
  for (int row = 0; row < matrix.rows(); ++row) {
    for (Operator::InnerIterator entry(matrix, row); entry; ++entry)
      triplets.push_back({row, static_cast<std::int32_t>(entry.col()), entry.value()});
  }
  return sparse::assemble_matrix(matrix.rows(), matrix.cols(), triplets);
}

void write_corpus(const CorpusOptions& options) {
  const std::filesystem::path output_directory = options.output_directory;
  std::filesystem::create_directories(output_directory);
  std::map<std::string, MatrixGenerator> generators = get_network_generators();
  generators.merge(get_mesh_generators());
  std::string manifest = "name\tfamily\tgenerator\tseed\n";
  base::Random random(options.seed);
  for (int index = 0; index < options.matrices_per_kind; ++index) {
    for (const auto& [kind, generator] : generators) {
      const double nonzero_count =
          random.draw_log_uniform(options.min_nonzero_count, options.max_nonzero_count);
      const std::uint64_t seed = random.draw_index(1'000'000'000);
      const std::string name = base::format("{}_{}_{}", kind, options.seed, index);
      io::write_petsc_matrix(output_directory / (name + ".petsc"),
                             generate_with_nonzero_count(nonzero_count, generator, seed));
      manifest += base::format("{}\t{}\tapplications\t{}\n", name, kind, seed);
    }
  }
  io::write_file(output_directory / "manifest.tsv", manifest);
}

}  // namespace
}  // namespace solver_advisor::bench

int main(int argc, char** argv) try {
  CLI::App app("Writes circuits, networks, structures and other unstructured problems.");
  app.option_defaults()->always_capture_default();
  solver_advisor::bench::CorpusOptions options;
  app.add_option("OUTPUT_DIRECTORY", options.output_directory)->required();
  app.add_option("--members", options.matrices_per_kind, "Number of matrices of each kind");
  app.add_option("--least-nonzeros", options.min_nonzero_count, "Minimum target nonzero count");
  app.add_option("--most-nonzeros", options.max_nonzero_count, "Maximum target nonzero count");
  app.add_option("--seed", options.seed, "Random seed of the corpus");
  CLI11_PARSE(app, argc, argv);
  solver_advisor::bench::write_corpus(options);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
