#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/solver_config.hpp"

// A variant is a configuration with other values of its tunable parameters. Its id appends
// ":name=value" to the id of that base for each of them, as in "grid:cg:sweeps=2".
namespace solver_advisor::config {

// The typical costs of a variant, relative to those of its base.
struct CostFactors {
  double setup_time = 1;
  double iteration_time = 1;
  double iteration_count = 1;
  double memory = 1;
};

struct Variant {
  SolverConfig config;
  CostFactors factors;
};

// Returns `id` itself unless it is that of a variant.
[[nodiscard]] std::string_view get_base_id(std::string_view id);
// Returns std::nullopt if `id` denotes no variant of `base`.
[[nodiscard]] std::optional<Variant> make_variant(const SolverConfig& base, std::string_view id);
// Returns the ids that differ from `id` by one step of one parameter. `id` denotes `base` or one of
// its variants, whose solves take `iteration_count` iterations.
[[nodiscard]] std::vector<std::string> list_neighbour_ids(const SolverConfig& base,
                                                          std::string_view id,
                                                          double iteration_count);

}  // namespace solver_advisor::config
