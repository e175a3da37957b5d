#include "collect/collection.hpp"

#include <vector>

#include "base/error.hpp"
#include "collect/collector.hpp"
#include "collect/exhaustive_collection.hpp"
#include "collect/launcher.hpp"
#include "dataset/tables.hpp"
#include "io/files.hpp"

namespace solver_advisor::collect {
namespace {

using dataset::MatrixFile;

void validate_options(const CollectOptions& options, LauncherRank launcher_rank) {
  const int rank_count = options.request.get_parameters().rank_count;
  if (launcher_rank.count > 1 && rank_count > 1) {
    base::throw_error(base::ErrorCode::invalid_argument,
                      "--ranks must be 1 under a launcher (mpirun or srun), but is {}. Start "
                      "`collect` without a launcher: once, or once in each job of a job array.",
                      rank_count);
  }
  const auto [shard_number, shard_count] = options.shard;
  if (shard_number < 1 || shard_number > shard_count) {
    base::throw_error(base::ErrorCode::invalid_argument,
                      "--shard must be in the range 1/{1} to {1}/{1}, but is {0}/{1}.",
                      shard_number, shard_count);
  }
}

// Distributes the files cyclically over the shards, and a shard's files over the launcher's ranks.
std::vector<MatrixFile> select_local_files(const std::vector<MatrixFile>& files,
                                           const CollectOptions& options,
                                           LauncherRank launcher_rank) {
  const auto [shard_number, shard_count] = options.shard;
  std::vector<MatrixFile> local_files;
  for (std::size_t index = shard_number - 1 + shard_count * launcher_rank.index;
       index < files.size(); index += shard_count * launcher_rank.count)
    local_files.push_back(files[index]);
  return local_files;
}

void require_table_not_input(const std::filesystem::path& table_path,
                             const std::vector<MatrixFile>& files, const CollectOptions& options) {
  std::vector<std::filesystem::path> input_paths{
      options.candidates_path, std::filesystem::path(options.input_directory) / "manifest.tsv"};
  for (const MatrixFile& file : files)
    input_paths.insert(input_paths.end(), {file.path, io::get_info_path(file.path)});
  io::require_not_input(table_path, input_paths);
  io::require_not_input(dataset::get_feature_table_path(table_path), input_paths);
}

}  // namespace

CollectionSummary collect_measurements(CollectOptions options,
                                       const ProgressCallback& report_progress) {
  // The worker runs each candidate through -ksp_type advisor, which has the builders.
  options.request.allow_builders(true);
  const LauncherRank launcher_rank = get_launcher_rank();
  validate_options(options, launcher_rank);
  const std::vector<MatrixFile> files = dataset::list_matrix_files(options.input_directory);
  const std::vector<MatrixFile> local_files = select_local_files(files, options, launcher_rank);
  CollectionSummary summary{
      .table_path = dataset::get_table_part_path(options.table_path, launcher_rank.index + 1),
      .file_count = local_files.size()};
  require_table_not_input(summary.table_path, files, options);
  Collector collector(options, summary.table_path);
  if (options.budget_seconds) {
    summary.budget = collect_within_budget(local_files, options, collector, report_progress);
  } else {
    collect_exhaustively(local_files, options, collector, report_progress);
  }
  summary.unreadable_file_count = collector.get_unreadable_file_count();
  return summary;
}

}  // namespace solver_advisor::collect
