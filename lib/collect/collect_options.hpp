#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "collect/timed_system.hpp"
#include "config/built_in_generators.hpp"

namespace solver_advisor::collect {

struct CollectOptions : TimingOptions {
  std::string input_directory;
  std::string table_path;
  // The file of custom candidates; empty if there is none.
  std::string candidates_path;
  // Without a budget, every system is timed.
  std::optional<double> budget_seconds;
  // This job takes every `shard.second`-th file, starting at the one-based index `shard.first`.
  std::pair<std::size_t, std::size_t> shard{1, 1};
  // If this is not empty, only these candidates are timed, regardless of the matrix size.
  std::vector<std::string> candidate_ids;
  bool time_all_candidates = false;
  bool features_only = false;
  // The configurations that these propose for a system are timed in addition to the catalogue.
  config::GeneratorList generators = config::get_built_in_generators();
};

// Receives one line of progress, without a line break. The line may quote file contents.
using ProgressCallback = std::function<void(const std::string& line)>;

}  // namespace solver_advisor::collect
