#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "config/problem_context.hpp"
#include "features/features.hpp"

namespace solver_advisor::dataset {

struct MatrixFeatures {
  std::string name;
  features::Features features;
  // The time of one complete advice call on this matrix, measured when the features were stored.
  double advice_seconds = base::kUnknown;
  // A table omits the local box and the members that come from the request.
  config::ProblemContext context;
};

// The key is the content hash of the matrix.
using FeatureTable = std::map<std::string, MatrixFeatures>;

// The features of the matrices in t.csv are in t.features.csv.
[[nodiscard]] std::filesystem::path get_feature_table_path(
    const std::filesystem::path& measurement_path);

// Features that the file lacks are NaN, and missing members of the context are zero. Unknown
// columns are ignored.
[[nodiscard]] FeatureTable parse_feature_table(std::string_view text);
[[nodiscard]] FeatureTable read_feature_table(const std::filesystem::path& path);
void write_feature_table(const std::filesystem::path& path, const FeatureTable& table);

// Returns whether the two contexts give the same cells.
[[nodiscard]] bool have_equal_cells(const config::ProblemContext& context,
                                    const config::ProblemContext& other_context);

// Returns whether every feature up to and including `last_stage` has a value.
[[nodiscard]] bool has_all_features(const features::Features& features, features::Stage last_stage);

}  // namespace solver_advisor::dataset
