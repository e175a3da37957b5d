#pragma once

#include <filesystem>
#include <string>

#include "dataset/feature_table.hpp"
#include "dataset/measurement.hpp"
#include "sparse/matrix.hpp"

namespace solver_advisor::dataset {

// Appends to a measurement table and its feature table. The features of a matrix are written before
// its rows, so an interrupted process leaves no row without features.
class TableWriter {
 public:
  explicit TableWriter(const std::filesystem::path& path);

  [[nodiscard]] MeasurementLog& get_log() { return log_; }
  [[nodiscard]] bool has_features(const std::string& hash, features::Stage last_stage) const;
  void add_features(const std::string& hash, const MatrixFeatures& features);
  // Replaces the context of a matrix that has features. Older tables have no contexts.
  void update_context(const std::string& hash, const config::ProblemContext& context);

  // Appends a solve by one of the application's own solvers, and extracts any missing features.
  void record_solve(const sparse::Matrix& matrix, const std::string& solver, double rtol,
                    double seconds, bool converged, const config::ProblemContext& context);

 private:
  MeasurementLog log_;
  std::filesystem::path features_path_;
  FeatureTable features_;
  std::string machine_name_;
};

}  // namespace solver_advisor::dataset
