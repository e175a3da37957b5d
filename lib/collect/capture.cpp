#include "collect/capture.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/statistics.hpp"
#include "io/files.hpp"
#include "io/system_file.hpp"
#include "platform/memory.hpp"

namespace solver_advisor::collect {
namespace {

// Failed solves get keys in [-1, 0), so they take priority over the keys in [0, 1).
constexpr double kFailureKeyOffset = -1;
constexpr double kMaxFailureKey = -1e-300;

// Unlike std::isalnum(), this does not depend on the application's locale.
bool is_alphanumeric(char character) {
  return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z') ||
         (character >= '0' && character <= '9');
}

std::string make_file_prefix(std::string_view name) {
  constexpr std::size_t kMaxNameLength = 100;
  std::string prefix(name.substr(0, kMaxNameLength));
  std::ranges::replace_if(prefix, [](char character) { return !is_alphanumeric(character); }, '_');
  return prefix.empty() ? "system_" : prefix + (prefix.ends_with('_') ? "" : "_");
}

}  // namespace

Capture::Capture(const std::filesystem::path& directory, double max_bytes)
    : max_bytes_(max_bytes), run_id_(io::generate_unique_suffix()) {
  if (directory.empty())
    base::throw_error(base::ErrorCode::invalid_argument, "`directory` must not be empty.");
  if (!(max_bytes > 0)) {
    base::throw_error(base::ErrorCode::invalid_argument, "`max_bytes` must be positive, but is {}.",
                      max_bytes);
  }
  directory_ = std::filesystem::absolute(directory);
}

bool Capture::fits_within_limits(double key, double size_bytes) const {
  std::size_t file_count = 1;
  double total_bytes = size_bytes;
  for (const auto& [saved_key, file] : files_by_key_) {
    if (saved_key > key) break;
    ++file_count;
    total_bytes += file.size_bytes;
  }
  // Failed solves may fill half of each limit; a single one may fill all of it.
  const double fraction = key < 0 && file_count > 1 ? 0.5 : 1;
  return static_cast<double>(file_count) <= fraction * kMaxSystemCount &&
         total_bytes <= fraction * max_bytes_;
}

bool Capture::should_save(std::int64_t row_count, std::int64_t entry_count,
                          std::int64_t null_vector_count, bool has_failed) {
  // The golden-ratio sequence has low discrepancy, also on every second or third solve.
  double key = std::fmod(static_cast<double>(solve_count_++) * std::numbers::phi, 1.0);
  const double size_bytes =
      12 * static_cast<double>(entry_count) + 200 +
      static_cast<double>(row_count + 1) * (28 + 8 * static_cast<double>(null_vector_count));
  if (has_failed && fits_within_limits(kFailureKeyOffset + key, size_bytes))
    key += kFailureKeyOffset;
  // Peak memory holds the application's gathered copy, the library's copy, and the output buffer
  // during a reallocation.
  constexpr double kPeakMemoryFactor = 5;
  constexpr std::int64_t kMaxEntryCount = 1'000'000'000;
  const bool is_selected = fits_within_limits(key, size_bytes) && entry_count <= kMaxEntryCount &&
                           kPeakMemoryFactor * size_bytes < platform::query_available_bytes(1);
  pending_key_ = is_selected ? std::optional(key) : std::nullopt;
  return is_selected;
}

void Capture::save_system(const sparse::LinearSystem& system, std::string_view name) {
  const std::optional<double> key = std::exchange(pending_key_, std::nullopt);
  if (!key) return;
  sparse::require_consistent(system);
  const std::string contents = io::to_petsc_binary(system);
  const auto size_bytes = static_cast<double>(contents.size());
  if (!fits_within_limits(*key, size_bytes)) return;
  std::error_code ignored_error;
  const auto evict_file = [&](auto entry) {
    std::filesystem::remove(entry->second.path, ignored_error);
    files_by_key_.erase(entry);
  };
  while (*key < 0 && !fits_within_limits(kMaxFailureKey, size_bytes))
    evict_file(std::prev(files_by_key_.lower_bound(0)));
  while (!fits_within_limits(base::kInfinity, size_bytes))
    evict_file(std::prev(files_by_key_.end()));
  const std::filesystem::path path =
      directory_ / base::format("{}{}_{:06}{}.petsc", make_file_prefix(name), run_id_, solve_count_,
                                system.has_failed ? "_failed" : "");
  std::filesystem::create_directories(directory_, ignored_error);
  io::write_new_file(path, contents);
  files_by_key_.emplace(*key, SavedFile{path, size_bytes});
}

}  // namespace solver_advisor::collect
