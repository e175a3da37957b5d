#include "solve/tuning_cache.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/format.hpp"
#include "io/files.hpp"
#include "platform/machine.hpp"
#include "solve/tuning_cache_file.hpp"

namespace solver_advisor::solve {
namespace {

// Sizes within this ratio share a record. One refinement of a 2D grid exceeds it.
constexpr double kSimilarSizeRatio = 2;
constexpr double kMaxSizeRatio = 30;

// Replaces the record of the same problem and size, but keeps its other candidates.
void merge_record(ProblemRecord record, bool ignores_environment,
                  std::vector<ProblemRecord>& records) {
  const auto replaced = std::ranges::find_if(records, [&](const ProblemRecord& other) {
    return other.signature.compute_size_ratio(record.signature) <= kSimilarSizeRatio &&
           (ignores_environment || other.environment == record.environment);
  });
  if (replaced != records.end()) {
    record.candidates.merge(replaced->candidates);
    records.erase(replaced);
  } else if (records.size() >= TuningCache::kMaxRecordCount) {
    records.erase(records.begin());
  }
  records.push_back(std::move(record));
}

}  // namespace

std::optional<ProblemRecord> TuningCache::find_record(const ProblemSignature& signature) const {
  const auto get_ratio = [&](const ProblemRecord& record) {
    return record.signature.compute_size_ratio(signature);
  };
  const std::scoped_lock lock(mutex_);
  const auto nearest = std::ranges::min_element(records_, {}, get_ratio);
  if (nearest == records_.end() || get_ratio(*nearest) > kMaxSizeRatio) return std::nullopt;
  ProblemRecord record = *nearest;
  if (get_ratio(record) > kSimilarSizeRatio) {
    for (CandidateRecord& candidate : record.candidates | std::views::values)
      candidate.skip_count = 0;
  }
  return record;
}

void TuningCache::store_record(ProblemRecord record) {
  const std::scoped_lock lock(mutex_);
  merge_record(std::move(record), /*ignores_environment=*/true, records_);
}

std::string TuningCache::describe_environment() const {
  return base::format("{}, {}", platform::detect_machine().processor, solver_library_);
}

void TuningCache::load_file(const std::filesystem::path& path) {
  if (!std::filesystem::exists(path)) return;
  const std::string environment = describe_environment();
  for (ProblemRecord& record : read_tuning_cache_file(path)) {
    if (record.environment == environment) store_record(std::move(record));
  }
}

void TuningCache::save_file(const std::filesystem::path& path) const {
  const std::string environment = describe_environment();
  const io::ReplacementLock file_lock(path);
  std::vector<ProblemRecord> merged = read_tuning_cache_file(path);
  for (const std::scoped_lock lock(mutex_); ProblemRecord record : records_) {
    if (!record.environment.empty()) continue;
    record.environment = environment;
    merge_record(std::move(record), /*ignores_environment=*/false, merged);
  }
  io::write_file(path, encode_tuning_cache(merged));
}

}  // namespace solver_advisor::solve
