#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "solve/problem_record.hpp"

namespace solver_advisor::solve {

[[nodiscard]] std::string encode_tuning_cache(const std::vector<ProblemRecord>& records);
// An empty file has no records. Every error message names `path`.
[[nodiscard]] std::vector<ProblemRecord> read_tuning_cache_file(const std::filesystem::path& path);

}  // namespace solver_advisor::solve
