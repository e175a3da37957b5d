#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "sparse/linear_system.hpp"

namespace solver_advisor::collect {

// Saves a uniform sample of a run's systems, without knowing the run's length (bottom-k reservoir
// sampling). Each solve gets a sampling key, and the systems with the lowest keys that fit in
// `max_bytes` are kept. Only files that this object has written are ever removed.
class Capture {
 public:
  static constexpr std::size_t kMaxSystemCount = 32;

  // The directory is created when the first system is saved.
  Capture(const std::filesystem::path& directory, double max_bytes);

  // Counts a solve, and returns whether its system belongs in the sample.
  [[nodiscard]] bool should_save(std::int64_t row_count, std::int64_t entry_count,
                                 std::int64_t null_vector_count, bool has_failed);
  // Saves the system of the last solve if should_save() returned true. `name` is the prefix of the
  // file name, and so determines the system's family.
  void save_system(const sparse::LinearSystem& system, std::string_view name);

 private:
  struct SavedFile {
    std::filesystem::path path;
    double size_bytes;
  };

  // Returns whether a new file fits together with all files whose keys are at most `key`.
  [[nodiscard]] bool fits_within_limits(double key, double size_bytes) const;

  std::filesystem::path directory_;
  double max_bytes_;
  std::string run_id_;
  std::int64_t solve_count_ = 0;
  std::optional<double> pending_key_;
  std::multimap<double, SavedFile> files_by_key_;
};

}  // namespace solver_advisor::collect
