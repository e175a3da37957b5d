#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

#include "spmv/pattern.hpp"

namespace solver_advisor::bench {

enum class Origin { real, variant, generated };

struct CorpusOptions {
  // The directory contains real matrices. An empty path selects none.
  std::filesystem::path matrix_directory;
  // Each square real matrix with at least 10,000 entries gets this many variants.
  int variant_count = 6;
  int generated_count = 2640;
  int first_seed = 1;
  double max_entries = 5e7;
};

struct CorpusItem {
  std::string name;
  std::string family;
  Origin origin;
  spmv::Pattern pattern;
};

// Visits each selected pattern: first the real matrices with their variants, then the generated
// patterns.
void for_each_pattern(const CorpusOptions& options,
                      const std::function<bool(const std::string& name)>& is_selected,
                      const std::function<void(const CorpusItem&)>& visit);

}  // namespace solver_advisor::bench
