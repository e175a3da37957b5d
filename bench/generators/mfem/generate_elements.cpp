// Writes the finite-element matrices of the training corpus for `solver-advisor collect`.

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <set>

#include "base/random.hpp"
#include "problems.hpp"

namespace solver_advisor::bench {
namespace {

namespace fs = std::filesystem;

// Large discretisations are sampled less often, because they are slow to time.
double get_sampling_probability(double entry_count) {
  constexpr std::array<std::pair<double, double>, 7> kProbabilities{
      {{3e3, 0}, {1.2e5, 0.9}, {8e5, 0.2}, {1.3e6, 0.1}, {6e6, 0.17}, {1.2e7, 0.1}, {2.6e7, 0}}};
  for (const auto& [max_entry_count, probability] : kProbabilities) {
    if (entry_count < max_entry_count) return probability;
  }
  return entry_count < 4e7 ? 0.05 : 0;
}

// The family is the prefix of `mesh_name`, which all meshes of one geometry share. MFEM's ref-*
// meshes are in the family of its inline-* meshes.
std::string get_family_name(const std::string& mesh_name) {
  const std::string shape = mesh_name.substr(0, mesh_name.find('-'));
  return "mesh-" + (shape == "ref" ? "inline" : shape);
}

// The seed depends only on `name`, so the selection is independent of the requested size range.
bool is_sampled(const std::string& name, double entry_count) {
  std::uint64_t seed = 0;
  for (const unsigned char character : name) seed = base::Random(seed + character).draw_bits();
  return base::Random(seed).draw_bernoulli(get_sampling_probability(entry_count));
}

class CorpusWriter {
 public:
  CorpusWriter(const fs::path& output_directory, double min_entry_count, double max_entry_count)
      : output_directory_(output_directory),
        min_entry_count_(min_entry_count),
        max_entry_count_(max_entry_count) {
    fs::create_directories(output_directory);
    manifest_.exceptions(std::ios::failbit | std::ios::badbit);
    manifest_.open(output_directory / "manifest.tsv", std::ios::app);
    if (!fs::is_empty(output_directory / "manifest.tsv")) return;
    manifest_ << "name\tfamily\tgenerator\tdimensions\tcomponents\torder\trefinement_level\t"
                 "min_mesh_size\tmax_mesh_size\n";
  }

  void add_mesh(const fs::path& mesh_file) {
    std::string format;
    std::getline(std::ifstream(mesh_file), format);
    if (format.ends_with("v1.3")) {
      std::cerr << mesh_file << " is skipped: MFEM 4.8 cannot read its named attribute sets.\n";
      return;
    }
    mfem::Mesh mesh(mesh_file.string());
    for (int level = 0; add_refinement_level(mesh_file.stem(), level, mesh); ++level)
      mesh.UniformRefinement();
  }

 private:
  // Returns whether the next refinement level could stay below `max_entry_count_`.
  bool add_refinement_level(const std::string& mesh_name, int level, mfem::Mesh& mesh) {
    bool should_refine = false;
    for (std::size_t problem_index = 0; problem_index < kProblemNames.size(); ++problem_index) {
      const auto problem = static_cast<Problem>(problem_index);
      for (int order = 1; order <= 6 - mesh.Dimension() && is_supported(problem, order, mesh);
           ++order) {
        Discretisation discretisation(problem, order, mesh);
        const double entry_count = discretisation.count_element_entries();
        should_refine |= entry_count * (1U << mesh.Dimension()) < max_entry_count_;
        if (entry_count >= max_entry_count_) break;
        const std::string name = mesh_name + "_" + kProblemNames[problem_index] + "_p" +
                                 std::to_string(order) + "_r" + std::to_string(level);
        if (entry_count < min_entry_count_ || !is_sampled(name, entry_count) ||
            !write_if_unique(name, discretisation.assemble_matrix()))
          continue;
        std::array<double, 4> mesh_metrics{};
        mesh.GetCharacteristics(mesh_metrics[0], mesh_metrics[1], mesh_metrics[2], mesh_metrics[3]);
        manifest_ << name << '\t' << get_family_name(mesh_name) << "\tmfem\t" << mesh.Dimension()
                  << '\t' << discretisation.get_component_count() << '\t' << order << '\t' << level
                  << '\t' << mesh_metrics[0] << '\t' << mesh_metrics[1] << '\n'
                  << std::flush;
      }
    }
    return should_refine;
  }

  // Some meshes are duplicates under another name. Returns false if `matrix` was already written.
  bool write_if_unique(const std::string& name, const mfem::SparseMatrix& matrix) {
    mfem::Vector diagonal;
    matrix.GetDiag(diagonal);
    if (!fingerprints_.emplace(matrix.NumNonZeroElems(), static_cast<float>(diagonal.Norml2()))
             .second)
      return false;
    std::ofstream file;
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file.open(output_directory_ / (name + ".mtx"));
    file << "%%MatrixMarket matrix coordinate real general\n"
         << matrix.Height() << ' ' << matrix.Width() << ' ' << matrix.NumNonZeroElems() << '\n';
    file.precision(17);
    for (int row = 0; row < matrix.Height(); ++row) {
      for (int entry = matrix.GetI()[row]; entry < matrix.GetI()[row + 1]; ++entry) {
        file << row + 1 << ' ' << matrix.GetJ()[entry] + 1 << ' ' << matrix.GetData()[entry]
             << '\n';
      }
    }
    file.close();
    return true;
  }

  fs::path output_directory_;
  double min_entry_count_;
  double max_entry_count_;
  std::ofstream manifest_;
  std::set<std::pair<int, float>> fingerprints_;
};

}  // namespace
}  // namespace solver_advisor::bench

int main(int argc, char** argv) try {
  const char* mesh_directory = "";
  const char* output_directory = "";
  double min_entry_count = 0;
  double max_entry_count = 4e7;
  mfem::OptionsParser arguments(argc, argv);
  arguments.AddOption(&mesh_directory, "-m", "--meshes", "Directory of MFEM meshes",
                      /*required=*/true);
  arguments.AddOption(&output_directory, "-o", "--out", "Output directory", /*required=*/true);
  arguments.AddOption(&min_entry_count, "-l", "--least-entries",
                      "Skip matrices with fewer entries");
  arguments.AddOption(&max_entry_count, "-g", "--most-entries", "Skip matrices with more entries");
  arguments.ParseCheck(std::cerr);

  solver_advisor::bench::CorpusWriter writer(output_directory, min_entry_count, max_entry_count);
  const std::set<std::filesystem::path> files(std::filesystem::directory_iterator(mesh_directory),
                                              {});
  for (const std::filesystem::path& file : files) {
    if (file.extension() == ".mesh") writer.add_mesh(file);
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
