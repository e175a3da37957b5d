#include "dataset/tables.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <set>
#include <tuple>
#include <utility>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

namespace solver_advisor::dataset {
namespace {

namespace fs = std::filesystem;

std::string get_part_prefix(const fs::path& table) { return table.stem().string() + ".part"; }

bool is_measurement_table(const fs::path& path) {
  const std::string name = base::to_lower_case(path.filename().string());
  return name.ends_with(".csv") && !name.ends_with(".features.csv");
}

std::set<fs::path> list_tables(const std::vector<std::string>& paths) {
  std::set<fs::path> tables;
  for (const fs::path path : paths) {
    const bool is_directory = fs::is_directory(path);
    if (!is_directory && !path.string().ends_with(".features.csv")) tables.insert(path);
    std::error_code ignored_error;
    for (const fs::directory_entry& directory_entry : fs::directory_iterator(
             is_directory ? path : fs::absolute(path).parent_path(), ignored_error)) {
      const fs::path& entry = directory_entry.path();
      const std::string stem = entry.stem().string();
      const bool is_part = stem.starts_with(get_part_prefix(path)) &&
                           base::parse_number<int>(stem.substr(get_part_prefix(path).size()));
      if (is_measurement_table(entry) && (is_directory || is_part)) tables.insert(entry);
    }
  }
  return tables;
}

// Rows with equal keys are duplicates.
auto get_row_key(const Measurement& row) {
  return std::tie(row.hash, row.machine, row.rtol, row.ranks, row.options,
                  row.is_application_solver() ? row.candidate : row.options);
}

void remove_duplicates(std::vector<Measurement>& rows) {
  const auto get_sort_key = [](const Measurement& row) {
    const bool converged = row.outcome == Outcome::converged;
    return std::tuple_cat(get_row_key(row),
                          std::tuple(!converged, converged ? row.seconds : -row.seconds),
                          std::tie(row.family, row.matrix));
  };
  std::ranges::sort(rows, {}, get_sort_key);
  rows.erase(std::ranges::unique(rows, {}, get_row_key).begin(), rows.end());
}

// Of two entries for one matrix, `target` keeps the one with more features. A missing context is
// taken from the other.
void merge_features(const FeatureTable& source, FeatureTable& target) {
  for (const auto& [hash, entry] : source) {
    MatrixFeatures& target_entry = target[hash];
    MatrixFeatures other_entry = entry;
    if (other_entry.features.list_computed_values().size() >
        target_entry.features.list_computed_values().size())
      std::swap(target_entry, other_entry);
    if (target_entry.context == config::ProblemContext())
      target_entry.context = other_entry.context;
  }
}

// Unlike fs::equivalent(), returns false for two hard links, since a rename replaces only one.
bool is_same_path(const fs::path& path, const fs::path& other_path) {
  return fs::weakly_canonical(fs::absolute(path)) == fs::weakly_canonical(fs::absolute(other_path));
}

// The output may be an input, whose rows it then keeps. t.csv.gz and t.csv share t.features.csv by
// design, so decompressing a table is allowed too.
void require_safe_merge_output(const std::vector<std::string>& paths, const fs::path& output) {
  const fs::path output_features = get_feature_table_path(output);
  for (const fs::path& input : list_tables(paths)) {
    const fs::path input_features = get_feature_table_path(input);
    const bool is_same_table =
        is_same_path(input, output) || is_same_path(input, output.string() + ".gz");
    if (is_same_table && is_same_path(input_features, output_features)) continue;
    for (const fs::path& output_file : {output, output_features})
      io::require_not_input(output_file, std::array{input, input_features});
  }
  if (base::to_lower_case(output.string()).ends_with(".features.csv")) {
    base::throw_error(base::ErrorCode::invalid_argument,
                      "{} is the name of a feature table. Choose another output path.",
                      output.string());
  }
}

}  // namespace

std::vector<fs::path> list_table_files(const std::vector<std::string>& paths) {
  std::vector<fs::path> files(paths.begin(), paths.end());
  for (const fs::path& table : list_tables(paths))
    files.insert(files.end(), {table, get_feature_table_path(table)});
  return files;
}

fs::path get_table_part_path(const fs::path& table, std::size_t part_number) {
  if (part_number == 1) return table;
  return table.parent_path() / base::format("{}{}.csv", get_part_prefix(table), part_number);
}

Tables read_tables(const std::vector<std::string>& paths) {
  Tables tables;
  for (const fs::path& table : list_tables(paths)) {
    std::vector<Measurement> rows = read_measurements(table);
    // A process that was assigned no matrix writes no feature table.
    if (rows.empty()) continue;
    std::ranges::move(rows, std::back_inserter(tables.rows));
    merge_features(read_feature_table(get_feature_table_path(table)), tables.features);
  }
  remove_duplicates(tables.rows);
  return tables;
}

Tables merge_tables(std::vector<std::string> paths, const fs::path& table) {
  require_safe_merge_output(paths, table);
  Tables tables = read_tables(paths);
  // A table with the same stem, such as the gzipped one, may depend on the existing features.
  const fs::path features_path = get_feature_table_path(table);
  const FeatureTable existing_features =
      fs::exists(features_path) ? read_feature_table(features_path) : FeatureTable();
  // The lock excludes a running `collect`, whose later rows would be lost.
  const io::AppendFile lock(table);
  if (fs::file_size(table) > 0) {
    paths.push_back(table);
    tables = read_tables(paths);
  }
  merge_features(existing_features, tables.features);
  write_feature_table(features_path, tables.features);
  write_measurements(table, tables.rows);
  return tables;
}

}  // namespace solver_advisor::dataset
