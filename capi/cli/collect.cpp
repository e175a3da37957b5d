#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "collect/collection.hpp"
#include "collect/launcher.hpp"

namespace solver_advisor::cli {

void run_collect(const collect::CollectOptions& options) {
  const collect::CollectionSummary summary = collect::collect_measurements(
      options,
      [](const std::string& line) { base::print(stderr, "{}\n", base::to_printable(line)); });
  if (const auto& budget = summary.budget) {
    base::print(stderr, "{} of {} files are timed, after {}.{}\n", budget->timed_file_count,
                summary.file_count, base::format_duration(budget->elapsed_seconds),
                budget->is_complete ? "" : " Run the command again to resume.");
  }
  // mpirun and srun would respond to a nonzero exit code by killing the other processes.
  if (summary.unreadable_file_count > 0 && collect::get_launcher_rank().count == 1) {
    base::throw_error(base::ErrorCode::invalid_file,
                      "{} of {} files could not be read (see above); the other results are in {}.",
                      summary.unreadable_file_count, summary.file_count,
                      summary.table_path.string());
  }
}

}  // namespace solver_advisor::cli
