#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "collect/collect_options.hpp"
#include "dataset/table_writer.hpp"

namespace solver_advisor::collect {

// Appends to a table the measurements and features that it does not hold yet.
class Collector {
 public:
  // `options` must outlive the collector.
  Collector(const CollectOptions& options, const std::filesystem::path& table_path);

  // Returns the built-in and custom candidates, followed by those generated for `system`. New
  // generated ones are appended to get_candidates().
  [[nodiscard]] std::vector<config::CatalogueEntry> add_system_candidates(
      const TimedSystem& system);
  // Returns the candidates of all systems so far. Their indices never change.
  [[nodiscard]] const std::vector<config::CatalogueEntry>& get_candidates() const {
    return candidates_;
  }
  [[nodiscard]] const std::vector<dataset::Measurement>& get_measurements() {
    return table_.get_log().get_rows();
  }
  // Returns the rows with the system, machine, tolerance and rank count of `row_template`, keyed by
  // their PETSc options.
  [[nodiscard]] std::map<std::string, dataset::Measurement> find_measurements(
      const dataset::Measurement& row_template);

  void store_features(const dataset::MatrixFile& file, const TimedSystem& system,
                      features::Stage last_stage);
  // Times the candidates of `order` that have no row yet, and returns a status for the progress
  // line. An attempt that is aborted because `budget_seconds` have elapsed is not recorded.
  std::string time_candidates(TimedSystem& system,
                              const std::vector<const config::CatalogueEntry*>& order,
                              double budget_seconds = base::kInfinity);

  // Returns the status from `process_file`. If that throws an error that affects only its file,
  // returns the reason for skipping the file.
  std::string run_or_skip(const std::function<std::string()>& process_file);
  [[nodiscard]] std::size_t get_unreadable_file_count() const { return unreadable_file_count_; }

 private:
  const CollectOptions& options_;
  std::vector<config::CatalogueEntry> candidates_;
  dataset::TableWriter table_;
  std::size_t unreadable_file_count_ = 0;
};

}  // namespace solver_advisor::collect
