#include "cli/output.hpp"

#include <algorithm>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

namespace solver_advisor::cli {

bool has_table_extension(const std::string& path) {
  const std::string name = base::to_lower_case(path);
  return name.ends_with(".csv") || name.ends_with(".csv.gz");
}

void reject_table_path(const std::string& output_path) {
  if (has_table_extension(output_path))
    base::throw_error(
        base::ErrorCode::invalid_argument,
        "--out is {}, which is the name of a table. Use an extension other than .csv or .csv.gz.",
        output_path);
}

std::filesystem::path get_model_path(const std::string& model_argument) {
  const char* const environment_value = std::getenv("SOLVER_ADVISOR_MODEL");
  return model_argument.empty() && environment_value != nullptr ? environment_value
                                                                : model_argument;
}

void print_json(const Json& json) {
  base::print("{}\n", json.dump(2, ' ', false, Json::error_handler_t::replace));
}

void print_table(const Table& table) {
  std::vector<std::size_t> widths;
  for (const auto& row : table) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  for (const auto& row : table) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      line += base::format("{:{}}  ", base::to_printable(row[column]), widths[column]);
    }
    base::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
  }
}

std::string wrap_text(const std::string& text) {
  constexpr std::size_t kMaxLineLength = 100;
  std::string lines = text;
  for (std::size_t line_start = 0; lines.size() - line_start > kMaxLineLength;) {
    const std::size_t space_index = lines.rfind(' ', line_start + kMaxLineLength);
    if (space_index == std::string::npos || space_index < line_start) break;
    lines[space_index] = '\n';
    line_start = space_index + 1;
  }
  return lines;
}

}  // namespace solver_advisor::cli
