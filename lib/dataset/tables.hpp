#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "dataset/feature_table.hpp"
#include "dataset/measurement.hpp"

namespace solver_advisor::dataset {

struct Tables {
  std::vector<Measurement> rows;
  FeatureTable features;
};

// Returns the file that process `part_number` (1-based) writes when several collect into `table`.
[[nodiscard]] std::filesystem::path get_table_part_path(const std::filesystem::path& table,
                                                        std::size_t part_number);

// Reads each path as a table with its parts, or as a directory of tables. Of duplicate rows (same
// matrix, machine, tolerance, rank count and candidate), it keeps the fastest that converged, or
// else the longest run. The result does not depend on the order of the rows or of `paths`.
[[nodiscard]] Tables read_tables(const std::vector<std::string>& paths);

// Lists the files that read_tables() reads for `paths`: tables, their parts, and feature tables.
[[nodiscard]] std::vector<std::filesystem::path> list_table_files(
    const std::vector<std::string>& paths);

// Merges `paths` into `table`, which need not exist and may be one of them, and returns the merged
// contents. Throws before writing if the output would replace any other input.
Tables merge_tables(std::vector<std::string> paths, const std::filesystem::path& table);

}  // namespace solver_advisor::dataset
