#include "dataset/feature_table.hpp"

#include <algorithm>
#include <cmath>
#include <regex>

#include "base/error.hpp"
#include "base/text.hpp"
#include "io/csv.hpp"
#include "io/files.hpp"

namespace solver_advisor::dataset {

namespace {

// Matches the result of sparse::compute_content_hash(). A captured system appends a vector hash.
bool is_content_hash(const std::string& text) {
  static const std::regex pattern("p[0-9a-f]{8}(v[0-9a-f]{8}){1,2}", std::regex::icase);
  return std::regex_match(text, pattern);
}

// Calls visitor(column_name, member) for each stored member of a config::ProblemContext.
template <class Context, class Visitor>
void for_each_context_column(Context& context, const Visitor& visitor) {
  visitor("context_grid_x", context.grid_shape[0]);
  visitor("context_grid_y", context.grid_shape[1]);
  visitor("context_grid_z", context.grid_shape[2]);
  visitor("context_is_periodic_x", context.is_periodic[0]);
  visitor("context_is_periodic_y", context.is_periodic[1]);
  visitor("context_is_periodic_z", context.is_periodic[2]);
  visitor("context_block_size", context.block_size);
  visitor("context_field_count", context.field_count);
  visitor("context_null_space_dimension", context.null_space_dimension);
  visitor("context_near_null_space_dimension", context.near_null_space_dimension);
  visitor("context_coordinate_dimension", context.coordinate_dimension);
  visitor("context_mesh_level_count", context.mesh_level_count);
  visitor("context_element_degree", context.element_degree);
  visitor("context_constraint_row_count", context.constraint_row_count);
  visitor("context_primal_mass_ratio", context.primal_mass_ratio);
  visitor("context_has_discrete_gradient", context.has_discrete_gradient);
  visitor("context_has_separate_preconditioning_matrix",
          context.has_separate_preconditioning_matrix);
}

std::string format_context_cells(const config::ProblemContext& context) {
  std::string text;
  for_each_context_column(context, [&](const char* /*name*/, auto value) {
    text += value == 0 ? "," : base::format(",{}", +value);
  });
  return text;
}

std::int64_t parse_count(const io::CsvTable& csv, std::size_t row, std::string_view column_name) {
  const std::optional<std::size_t> column = csv.find_column(column_name);
  if (!column) return 0;
  const double value = csv.get_number(row, *column);
  if (std::isnan(value)) return 0;
  if (value < 0 || value > 1e15 || value != std::floor(value))
    csv.reject_cell(row, *column, "a non-negative integer");
  return static_cast<std::int64_t>(value);
}

config::ProblemContext parse_context(const io::CsvTable& csv, std::size_t row,
                                     const std::string& hash) {
  config::ProblemContext context;
  for_each_context_column(context, [&]<class Member>(const char* name, Member& member) {
    if constexpr (std::is_integral_v<Member>) {
      member = static_cast<Member>(parse_count(csv, row, name));
    } else if (const std::optional<std::size_t> column = csv.find_column(name)) {
      const double value = csv.get_number(row, *column);
      member = std::isnan(value) ? 0 : value;
    }
  });
  if (context == config::ProblemContext()) return context;
  config::complete_grid_shapes(context);
  const std::int64_t row_count = parse_count(csv, row, "rows");
  try {
    config::require_consistent(context, row_count);
  } catch (const base::Error& error) {
    base::throw_error(base::ErrorCode::invalid_file, "the context of {}: {}", hash, error.what());
  }
  return context;
}

}  // namespace

using features::FeatureDefinition;
using features::kDefinitions;

std::filesystem::path get_feature_table_path(const std::filesystem::path& measurement_path) {
  std::filesystem::path path = measurement_path;
  if (path.extension() == ".gz") path.replace_extension();
  return path.replace_extension(".features.csv");
}

FeatureTable parse_feature_table(std::string_view text) {
  const io::CsvTable csv(text, "hash");
  FeatureTable table;
  for (std::size_t row = 0; row < csv.size(); ++row) {
    const std::string& hash = csv.get_text(row, csv.get_column_index("hash"));
    if (!is_content_hash(hash)) {
      csv.reject_cell(
          row, csv.get_column_index("hash"),
          "a content hash such as p0123abcdv4567ef89. Delete rows that describe no matrix, "
          "such as a Total row");
    }
    MatrixFeatures& entry = table[hash];
    entry.name = csv.get_text(row, csv.get_column_index("matrix"));
    entry.advice_seconds = csv.get_number(row, csv.get_column_index("advice_seconds"));
    entry.context = parse_context(csv, row, hash);
    for (const FeatureDefinition& definition : kDefinitions) {
      if (const auto column = csv.find_column(definition.name)) {
        entry.features[definition.feature] = csv.get_number(row, *column);
      }
    }
  }
  return table;
}

FeatureTable read_feature_table(const std::filesystem::path& path) {
  return base::run_with_error_prefix(path.string(),
                                     [&] { return parse_feature_table(io::read_file(path)); });
}

void write_feature_table(const std::filesystem::path& path, const FeatureTable& table) {
  std::string text = "matrix,hash,advice_seconds";
  std::vector<FeatureDefinition> columns(kDefinitions.begin(), kDefinitions.end());
  std::erase_if(columns, [](const FeatureDefinition& column) {
    return column.stage == features::Stage::situation;
  });
  for (const FeatureDefinition& definition : columns) text += std::string(",") + definition.name;
  const config::ProblemContext empty_context;
  for_each_context_column(empty_context, [&](const char* name, std::int64_t /*value*/) {
    text += std::string(",") + name;
  });
  for (const auto& [hash, entry] : table) {
    text += '\n' + io::format_csv_text(base::to_printable(entry.name)) + ',' + hash + ',' +
            io::format_csv_number(entry.advice_seconds, 4);
    for (const FeatureDefinition& definition : columns) {
      text += ',' + io::format_csv_number(entry.features[definition.feature], 12);
    }
    text += format_context_cells(entry.context);
  }
  io::write_file(path, text + '\n');
}

bool have_equal_cells(const config::ProblemContext& context,
                      const config::ProblemContext& other_context) {
  return format_context_cells(context) == format_context_cells(other_context);
}

bool has_all_features(const features::Features& features, features::Stage last_stage) {
  return std::ranges::all_of(kDefinitions, [&](const FeatureDefinition& definition) {
    return definition.stage > last_stage || !std::isnan(features[definition.feature]);
  });
}

}  // namespace solver_advisor::dataset
