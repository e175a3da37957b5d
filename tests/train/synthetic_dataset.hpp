#pragma once

#include <cmath>
#include <string>

#include "base/format.hpp"
#include "dataset/dataset.hpp"
#include "features/extract.hpp"
#include "support/support.hpp"

namespace solver_advisor::test {

// Returns a system with analytic costs: lu-nd takes 1e-9 row_count^2 seconds and cg-jacobi
// 1e-6 row_count, so LU is the fastest below 1,000 rows. PETSc's default fails.
inline dataset::System make_synthetic_system(double row_count, const std::string& family = "") {
  static const features::Features grid_features =
      features::extract_features(make_grid_matrix(5, 5), features::Stage::advanced);
  const std::size_t candidate_count = config::get_built_in_catalogue().size();
  dataset::System system{.name = base::format("rows-{:.0f}", row_count),
                         .family = family,
                         .features = grid_features,
                         .seconds = std::vector(candidate_count, base::kUnknown),
                         .attempts = std::vector<dataset::Attempt>(candidate_count)};
  system.features[features::Feature::rows] = row_count;
  const auto record_costs = [&](const char* id, double setup_seconds, double iteration_seconds,
                                double iteration_count, double memory_bytes) {
    const std::size_t index = config::find_catalogue_index(id);
    system.seconds[index] = setup_seconds + iteration_seconds * iteration_count;
    system.attempts[index].costs = {
        {{setup_seconds}, {iteration_seconds}, {iteration_count}, {memory_bytes}}};
  };
  record_costs("lu-nd", 0.99e-9 * row_count * row_count, 0.01e-9 * row_count * row_count, 1,
               1e4 * row_count);
  record_costs("cg-jacobi", 1e-8 * row_count, 1e-8 * row_count, 99, 1e2 * row_count);
  const std::size_t default_index = config::find_catalogue_index("petsc-default");
  system.seconds[default_index] = base::kInfinity;
  system.attempts[default_index].has_failed = true;
  system.update_oracle_index();
  return system;
}

// Returns 120 systems in 7 interleaved families, with log-uniform row counts from 100 to 10,000.
inline dataset::Dataset make_synthetic_dataset() {
  dataset::Dataset dataset;
  for (int index = 0; index < 120; ++index) {
    dataset.systems.push_back(
        make_synthetic_system(100 * std::pow(100, index / 119.0), base::format("f{}", index % 7)));
  }
  return dataset;
}

}  // namespace solver_advisor::test
