#pragma once

#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "solve/problem_record.hpp"

namespace solver_advisor::solve {

// Passes observations from one AdaptiveSolver to the next. It is thread-safe, and keeps the
// kMaxRecordCount most recently stored records.
class TuningCache {
 public:
  static constexpr std::size_t kMaxRecordCount = 256;

  // `solver_library` names the build of the application's solvers.
  explicit TuningCache(std::string solver_library = "")
      : solver_library_(std::move(solver_library)) {}

  // Returns the record of the same problem at the nearest size. Failures count only at a similar
  // size, because a run is aborted if another candidate is faster at its size.
  [[nodiscard]] std::optional<ProblemRecord> find_record(const ProblemSignature& signature) const;
  void store_record(ProblemRecord record);

  // Adds the file's records of this environment. A missing file has no records.
  void load_file(const std::filesystem::path& path);
  // Merges the stored records into the file, which keeps those of concurrent processes.
  void save_file(const std::filesystem::path& path) const;

 private:
  [[nodiscard]] std::string describe_environment() const;

  std::string solver_library_;
  mutable std::mutex mutex_;
  // The oldest record is first. Only those that were loaded have an environment.
  std::vector<ProblemRecord> records_;
};

}  // namespace solver_advisor::solve
