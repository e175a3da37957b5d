#pragma once

#include <cstddef>
#include <vector>

#include "collect/collector.hpp"

namespace solver_advisor::collect {

// The default TimeLimitOptions::best_time_factor under a budget.
inline constexpr double kBudgetedBestTimeFactor = 3;

struct BudgetSummary {
  // The count includes the files that earlier runs have timed.
  std::size_t timed_file_count;
  double elapsed_seconds;
  // False if another run would find systems that have not been timed.
  bool is_complete;
};

// Builds a pool from `files`, and then takes the measurements that an ActiveSampler selects until
// `options.budget_seconds` have elapsed.
[[nodiscard]] BudgetSummary collect_within_budget(std::vector<dataset::MatrixFile> files,
                                                  const CollectOptions& options,
                                                  Collector& collector,
                                                  const ProgressCallback& report_progress);

}  // namespace solver_advisor::collect
