#pragma once

#include <vector>

#include "collect/collector.hpp"

namespace solver_advisor::collect {

// Stores the features of every file, and times every candidate that applies to it.
void collect_exhaustively(const std::vector<dataset::MatrixFile>& files,
                          const CollectOptions& options, Collector& collector,
                          const ProgressCallback& report_progress);

}  // namespace solver_advisor::collect
