// Writes the grid problems of the training corpus for `solver-advisor collect`.

#include <CLI/CLI.hpp>
#include <array>
#include <cmath>
#include <filesystem>

#include "base/format.hpp"
#include "base/random.hpp"
#include "grid_problems.hpp"
#include "io/files.hpp"
#include "io/matrix_file.hpp"

namespace solver_advisor::bench {
namespace {

// Each kind has one 2D and one 3D matrix with 60% to 100% of each of these nonzero counts.
constexpr std::array kNonzeroLimits{4e3, 8e3, 15e3, 28e3, 50e3, 95e3, 2e5, 45e4, 12e5};
// The nonzero count of one further matrix is uniform between these bounds.
constexpr double kMinLargestNonzeroCount = 2e6;
constexpr double kMaxLargestNonzeroCount = 5e6;

struct ProblemSpec {
  std::string name;
  std::string kind;
  int dimension_count;
  double nonzero_count;
  std::uint64_t seed;
};

std::vector<ProblemSpec> draw_specs(KindSet set, base::Random random) {
  std::vector<ProblemSpec> specs;
  for (const std::string& kind : get_grid_problem_kinds(set)) {
    for (const int dimension_count : {2, 3}) {
      for (std::size_t index = 0; index <= kNonzeroLimits.size(); ++index) {
        const double nonzero_count =
            index < kNonzeroLimits.size()
                ? kNonzeroLimits[index] * random.draw_uniform(0.6, 1)
                : random.draw_uniform(kMinLargestNonzeroCount, kMaxLargestNonzeroCount);
        specs.push_back({base::format("{}{}d_{}", kind, dimension_count, index), kind,
                         dimension_count, nonzero_count, random.draw_index(1'000'000'000)});
      }
    }
  }
  return specs;
}

std::vector<ProblemSpec> draw_huge_specs(base::Random random) {
  std::vector<ProblemSpec> specs;
  for (const auto& [kind, dimension_count] :
       {std::pair("poisson", 3), {"jumps", 2}, {"convection", 3}, {"heat", 3}, {"laplace", 3}}) {
    specs.push_back({base::format("{}{}d_huge", kind, dimension_count), kind, dimension_count,
                     2.4e7, random.draw_index(1'000'000'000)});
  }
  return specs;
}

void write_corpus(const std::filesystem::path& output_directory,
                  const std::vector<ProblemSpec>& specs) {
  std::filesystem::create_directories(output_directory);
  std::string manifest =
      "name\tfamily\tgenerator\tseed\tdimensions\tcomponents\torder\trefinement_level\t"
      "min_mesh_size\tmax_mesh_size\n";
  for (const auto& [name, kind, dimension_count, nonzero_count, seed] : specs) {
    const GridProblem problem = make_grid_problem(kind, dimension_count, nonzero_count, seed);
    io::write_file(output_directory / (name + ".petsc"), io::to_petsc_binary(problem.matrix));
    manifest += base::format("{}\t{}\tgrids\t{}\t{}\t{}\t{}\t{}\t{:.4g}\t{:.4g}\n", name, kind,
                             seed, dimension_count, problem.component_count, problem.order,
                             std::max(0L, std::lround(-std::log2(problem.max_mesh_size))),
                             problem.min_mesh_size, problem.max_mesh_size);
  }
  io::write_file(output_directory / "manifest.tsv", manifest);
}

}  // namespace
}  // namespace solver_advisor::bench

int main(int argc, char** argv) try {
  using namespace solver_advisor;
  CLI::App app("Writes 2D and 3D grid problems and their manifest into a directory.");
  std::string output_directory;
  double min_nonzero_count = 0;
  double max_nonzero_count = HUGE_VAL;
  std::uint64_t seed = 1;
  bool use_hard_kinds = false;
  bool use_huge_sizes = false;
  app.add_option("OUTPUT_DIRECTORY", output_directory)->required();
  app.add_option("--min-nonzeros", min_nonzero_count, "Skip matrices with fewer nonzeros");
  app.add_option("--max-nonzeros", max_nonzero_count, "Skip matrices with more nonzeros");
  app.add_option("--seed", seed, "Random seed of the corpus")->capture_default_str();
  app.add_flag("--huge", use_huge_sizes, "Write five problems of over 20 million nonzeros instead")
      ->excludes(app.add_flag("--hard", use_hard_kinds,
                              "Write constrained, singular and badly scaled systems instead"));
  CLI11_PARSE(app, argc, argv);
  const base::Random random(seed);
  std::vector<bench::ProblemSpec> specs =
      use_huge_sizes
          ? bench::draw_huge_specs(random)
          : bench::draw_specs(use_hard_kinds ? bench::KindSet::hard : bench::KindSet::equations,
                              random);
  std::erase_if(specs, [&](const bench::ProblemSpec& spec) {
    return spec.nonzero_count < min_nonzero_count || spec.nonzero_count > max_nonzero_count;
  });
  bench::write_corpus(output_directory, specs);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
