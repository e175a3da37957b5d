#pragma once

#include <cstdint>
#include <string_view>

#include "spmv/pattern.hpp"

namespace solver_advisor::spmv {

struct GeneratedPattern {
  std::string_view family;
  Pattern pattern;
};

inline constexpr double kMaxGeneratedEntries = 5e7;

// Consecutive seeds cycle through the families. The sizes cover every cache level, from a few
// entries to about `max_entries`. Large sizes are less frequent, because they are slow to time.
[[nodiscard]] GeneratedPattern generate_pattern(std::uint64_t seed,
                                                double max_entries = kMaxGeneratedEntries);
[[nodiscard]] GeneratedPattern generate_pattern_of_size(std::uint64_t seed, double entry_count);

// Returns a pattern in which most rows are empty, as in a boundary operator.
[[nodiscard]] GeneratedPattern generate_hypersparse_pattern(
    std::uint64_t seed, double max_entries = kMaxGeneratedEntries);
// A corpus contains one hypersparse pattern per this many seeds.
inline constexpr int kHypersparsePeriod = 20;

// Reorders the square `pattern`, expands its nodes to several unknowns, or does both.
[[nodiscard]] Pattern generate_variant(const Pattern& pattern, std::uint64_t seed);

}  // namespace solver_advisor::spmv
