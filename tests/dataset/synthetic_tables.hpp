#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "base/format.hpp"
#include "config/catalogue.hpp"
#include "dataset/tables.hpp"
#include "features/extract.hpp"
#include "support/support.hpp"

namespace solver_advisor::test {

inline constexpr const char* kCustomCandidateOptions =
    "-ksp_type bcgs -pc_type sor -ksp_norm_type unpreconditioned";

// Returns one converged row for each grid and candidate, ordered by grid. Each candidate is an id
// and its seconds per unit of side length. The id "custom" has kCustomCandidateOptions.
inline dataset::Tables make_grid_tables(
    const std::vector<int>& side_lengths,
    const std::vector<std::pair<std::string, double>>& candidates, double convection = 0) {
  dataset::Tables tables;
  for (const int side_length : side_lengths) {
    const std::string hash = base::format("p{0:08}v{0:08}", side_length);
    tables.features[hash].features = features::extract_features(
        make_grid_matrix(side_length, side_length, convection), features::Stage::trial);
    for (const auto& [id, seconds_per_length] : candidates) {
      const double seconds = seconds_per_length * side_length;
      tables.rows.push_back(
          {.matrix = hash,
           .hash = hash,
           .candidate = id,
           .options =
               id == "custom"
                   ? kCustomCandidateOptions
                   : config::get_built_in_catalogue()[config::find_catalogue_index(id)].options,
           .petsc = "PETSc",
           .rtol = 1e-8,
           .matmult_seconds = 1e-5,
           .outcome = dataset::Outcome::converged,
           .seconds = seconds,
           .setup_seconds = seconds / 2,
           .iteration_seconds = seconds / 20,
           .iterations = 10});
    }
  }
  return tables;
}

inline void write_tables(const std::filesystem::path& path, const dataset::Tables& tables) {
  dataset::write_measurements(path, tables.rows);
  dataset::write_feature_table(dataset::get_feature_table_path(path), tables.features);
}

}  // namespace solver_advisor::test
