#pragma once

#include <algorithm>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "base/statistics.hpp"
#include "corpus.hpp"
#include "platform/machine.hpp"

namespace solver_advisor::bench {

struct Timing {
  std::string pattern_hash;
  std::string machine;
  std::string petsc_version;
  platform::TimingConfig timing_config;
  // The measurements are from separate passes over the corpus, because transient load outlasts one
  // measurement.
  std::vector<double> seconds;

  [[nodiscard]] double get_min_seconds() const { return std::ranges::min(seconds); }
  // Returns the second measurement divided by the first, or NaN if there is only one.
  [[nodiscard]] double compute_repeat_ratio() const {
    return seconds.size() > 1 ? seconds[1] / seconds[0] : base::kUnknown;
  }
};

// The key is the pattern name.
using Timings = std::map<std::string, Timing>;

[[nodiscard]] Timings read_timings(const std::filesystem::path& table_path);
// Throws if the stored pattern hash differs from that of `item`.
[[nodiscard]] const Timing& get_timing(const CorpusItem& item, const Timings& timings);
// Times the corpus in two passes. It appends only missing rows, so an interrupted run can resume.
void collect_timings(const CorpusOptions& corpus, const platform::TimingConfig& timing_config,
                     const std::filesystem::path& table_path);

}  // namespace solver_advisor::bench
