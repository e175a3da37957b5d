#include "dataset/corpus.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <tuple>

#include "base/error.hpp"
#include "base/text.hpp"
#include "io/csv.hpp"
#include "io/files.hpp"

namespace solver_advisor::dataset {
namespace {

namespace fs = std::filesystem;

bool is_non_matrix_file(const fs::path& path) {
  constexpr std::array kNonMatrixExtensions{".csv",     ".tsv",  ".md",   ".info", ".model",
                                            ".profile", ".part", ".json", ".log",  ".html"};
  return path.filename().string().starts_with('.') ||
         std::ranges::contains(kNonMatrixExtensions,
                               base::to_lower_case(path.extension().string()));
}

void apply_manifest(const io::CsvTable& manifest, std::vector<MatrixFile>& files) {
  std::map<std::string, std::size_t> row_by_name;
  for (std::size_t row = 0; row < manifest.size(); ++row) {
    row_by_name[manifest.get_text(row, manifest.get_column_index("name"))] = row;
  }
  for (MatrixFile& file : files) {
    const auto match = row_by_name.find(file.name);
    if (match == row_by_name.end()) continue;
    const std::size_t row = match->second;
    for (const auto& [name, field] : {std::pair("family", &file.family),
                                      {"generator", &file.generator},
                                      {"seed", &file.seed}}) {
      const auto column = manifest.find_column(name);
      if (column && !manifest.get_text(row, *column).empty()) {
        *field = manifest.get_text(row, *column);
      }
    }
    for (const std::string_view name : features::Hints::kNames) {
      const auto column = manifest.find_column(name);
      const double value = column ? manifest.get_number(row, *column) : base::kUnknown;
      if (!std::isnan(value)) file.hints.set_value(name, value);
    }
  }
}

}  // namespace

MatrixFile describe_matrix_file(const fs::path& path) {
  const bool is_gzipped = base::to_lower_case(path.extension().string()) == ".gz";
  MatrixFile file;
  file.path = path;
  std::error_code ignored_error;
  file.size_bytes = fs::file_size(path, ignored_error);
  file.name = (is_gzipped ? path.stem() : path).stem().string();
  file.family = file.name.substr(0, file.name.find_first_of("0123456789", 1));
  return file;
}

std::vector<MatrixFile> list_matrix_files(const fs::path& directory) {
  std::error_code error;
  std::vector<MatrixFile> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory, error)) {
    if (entry.is_regular_file() && !is_non_matrix_file(entry.path())) {
      files.push_back(describe_matrix_file(entry.path()));
    }
  }
  if (error || files.empty()) {
    base::throw_error(base::ErrorCode::invalid_file,
                      "{}: {}. Pass a directory that contains matrix files.", directory.string(),
                      error ? error.message() : "no matrix files found");
  }
  std::ranges::sort(files, {},
                    [](const MatrixFile& file) { return std::tie(file.size_bytes, file.path); });
  if (const fs::path manifest = directory / "manifest.tsv"; fs::exists(manifest)) {
    base::run_with_error_prefix(manifest.string(), [&] {
      apply_manifest(io::CsvTable(io::read_file(manifest), "name"), files);
    });
  }
  return files;
}

}  // namespace solver_advisor::dataset
