#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sparse/matrix.hpp"

namespace solver_advisor::bench {

struct GridProblem {
  sparse::Matrix matrix;
  int component_count;
  int order;
  double min_mesh_size;
  double max_mesh_size;
};

// The `hard` kinds are diffusion problems that are singular, constrained or badly scaled.
enum class KindSet { equations, hard };
[[nodiscard]] std::vector<std::string> get_grid_problem_kinds(KindSet set = KindSet::equations);

// Returns a discretised PDE on a box with close to, and at most, `max_nonzero_count` nonzeros.
// `seed` determines its shape, coefficients, sign, scale and ordering.
[[nodiscard]] GridProblem make_grid_problem(const std::string& kind, int dimension_count,
                                            double max_nonzero_count, std::uint64_t seed);

}  // namespace solver_advisor::bench
