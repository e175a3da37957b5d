#pragma once

#include <filesystem>

#include "corpus.hpp"

namespace solver_advisor::bench {

struct AccuracyOptions {
  int fold_count = 5;
  // This factor scales the default epoch counts of the block network and of the paper's network.
  double epoch_factor = 1;
  std::uint64_t seed = 1;
  // If the path is not empty, a profile is trained on all families and written to it.
  std::filesystem::path profile_path;
};

// Scores every method by cross-validation grouped by family. It must run on the machine that
// recorded `table_path`, because it probes the unit costs and times the paper's blocks.
void report_accuracy(const CorpusOptions& corpus, const std::filesystem::path& table_path,
                     const AccuracyOptions& options);

}  // namespace solver_advisor::bench
