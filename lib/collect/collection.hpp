#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

#include "collect/budgeted_collection.hpp"
#include "collect/collect_options.hpp"

namespace solver_advisor::collect {

// The file counts cover only this process's shard.
struct CollectionSummary {
  // Under a launcher, each process writes a separate table.
  std::filesystem::path table_path;
  std::size_t file_count = 0;
  std::size_t unreadable_file_count = 0;
  // This is set if the collection had a budget.
  std::optional<BudgetSummary> budget;
};

// Appends the missing measurements and features of `options.input_directory` to the table.
// Unreadable files are skipped and counted.
[[nodiscard]] CollectionSummary collect_measurements(CollectOptions options,
                                                     const ProgressCallback& report_progress);

}  // namespace solver_advisor::collect
