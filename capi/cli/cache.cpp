#include <algorithm>
#include <cmath>
#include <cstdio>

#include "base/format.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "solve/tuning_cache_file.hpp"

namespace solver_advisor::cli {
namespace {

std::string format_ratio(double ratio) {
  return std::isnan(ratio) ? "-" : base::format("{:.2f}", ratio);
}

void print_record(const solve::ProblemRecord& record) {
  std::puts(
      base::to_printable(base::format("{:.0f} nonzeros, {:.0f} solves, last with {} ({})",
                                      record.signature.nonzero_count, record.sequence.solve_count,
                                      record.choice, record.environment))
          .c_str());
  Table table{{"candidate", "skips left", "solve cost", "setup time", "iteration time"}};
  for (const auto& [id, candidate] : record.candidates) {
    table.push_back({base::to_printable(id), base::format("{:.0f}", candidate.skip_count),
                     format_ratio(candidate.cost_ratio), format_ratio(candidate.setup_ratio),
                     format_ratio(candidate.iteration_time_ratio)});
  }
  print_table(table);
  std::puts("");
}

}  // namespace

void run_cache(const std::string& path) {
  const std::vector<solve::ProblemRecord> records = solve::read_tuning_cache_file(path);
  std::ranges::for_each(records, print_record);
  std::puts(records.empty() ? "The cache is empty."
                            : "Costs and times are relative to the model's estimates.");
}

}  // namespace solver_advisor::cli
