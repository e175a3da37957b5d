#pragma once

#include <filesystem>

#include "corpus.hpp"

namespace solver_advisor::bench {

// Scores three profiles against `table_path`: the shipped profile, the shipped profile with this
// machine's unit costs, and the profile at `profile_path` unless that path is empty.
void report_migration(const CorpusOptions& corpus, const std::filesystem::path& table_path,
                      const std::filesystem::path& profile_path);

}  // namespace solver_advisor::bench
