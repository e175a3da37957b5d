#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "config/catalogue.hpp"

// The candidates that a user adds with `collect --candidates`.
namespace solver_advisor::config {

// Each line holds PETSc options, optionally after an id and a colon.
[[nodiscard]] std::vector<CatalogueEntry> parse_custom_candidates(std::string_view text);
[[nodiscard]] std::vector<CatalogueEntry> read_custom_candidates(const std::filesystem::path& path);

// Throws unless `options` need no shell quoting, name a method and a preconditioner, and set no
// tolerance.
void require_plain_options(std::string_view options);

}  // namespace solver_advisor::config
