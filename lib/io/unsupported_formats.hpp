#pragma once

#include <filesystem>
#include <string_view>

namespace solver_advisor::io {

// Throws if `prefix`, the first bytes of the file at `path`, identifies a known but unsupported
// format. The message names the format, and ends with a shell command that converts the file.
void reject_unsupported_format(std::string_view prefix, const std::filesystem::path& path);

}  // namespace solver_advisor::io
