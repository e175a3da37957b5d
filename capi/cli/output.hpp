#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

namespace solver_advisor::cli {

using Json = nlohmann::ordered_json;
using Table = std::vector<std::vector<std::string>>;

[[nodiscard]] bool has_table_extension(const std::string& path);
// Throws if `output_path` has the extension of a table, whose measurements would be overwritten.
void reject_table_path(const std::string& output_path);

// Returns the path from --model, or else from SOLVER_ADVISOR_MODEL. It is empty for the shipped
// model.
[[nodiscard]] std::filesystem::path get_model_path(const std::string& model_argument);

void print_json(const Json& json);
// Pads each column to its widest cell.
void print_table(const Table& table);
// Breaks `text` at spaces into lines of at most 100 columns.
[[nodiscard]] std::string wrap_text(const std::string& text);

}  // namespace solver_advisor::cli
