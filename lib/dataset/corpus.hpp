#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "features/hints.hpp"

namespace solver_advisor::dataset {

struct MatrixFile {
  std::filesystem::path path;
  std::uintmax_t size_bytes = 0;
  std::string name;
  std::string family;
  std::string generator;
  std::string seed;
  features::Hints hints;
};

// Derives the name and the family from the file name. The family is the part before the first
// digit.
[[nodiscard]] MatrixFile describe_matrix_file(const std::filesystem::path& path);

// Lists the matrix files in `directory`, smallest first. An optional manifest.tsv overrides the
// results of describe_matrix_file().
[[nodiscard]] std::vector<MatrixFile> list_matrix_files(const std::filesystem::path& directory);

}  // namespace solver_advisor::dataset
