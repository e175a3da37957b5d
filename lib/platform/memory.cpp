#include "platform/memory.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <optional>
#include <string>

#include "base/statistics.hpp"
#include "base/text.hpp"

namespace solver_advisor::platform {
namespace {

namespace fs = std::filesystem;

// Parses the token after `key` in the first line that starts with `key`. Returns nullopt if there
// is no such line or the token is not a number, such as "max".
std::optional<double> read_number(const fs::path& path, std::string_view key = "") {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(key)) continue;
    const std::vector<std::string> tokens = base::split_string(line.substr(key.size()));
    return tokens.empty() ? std::nullopt : base::parse_number<double>(tokens.front());
  }
  return std::nullopt;
}

struct CgroupLayout {
  const char* mount_point;
  const char* limit_file;
  const char* usage_file;
  std::array<const char*, 2> page_cache_keys;
};

constexpr CgroupLayout kCgroupV1{"sys/fs/cgroup/memory",
                                 "memory.limit_in_bytes",
                                 "memory.usage_in_bytes",
                                 {"total_inactive_file ", "total_active_file "}};
constexpr CgroupLayout kCgroupV2{
    "sys/fs/cgroup", "memory.max", "memory.current", {"inactive_file ", "active_file "}};

std::optional<CgroupMemoryLimit> read_limit(const fs::path& directory, const CgroupLayout& layout) {
  // Cgroup v1 represents "unlimited" as a value near 2^63.
  constexpr double kUnlimitedBytes = 1e18;
  const double limit_bytes = read_number(directory / layout.limit_file).value_or(kUnlimitedBytes);
  if (!(limit_bytes < kUnlimitedBytes)) return std::nullopt;
  double used_bytes = read_number(directory / layout.usage_file).value_or(0);
  for (const char* key : layout.page_cache_keys)
    used_bytes -= read_number(directory / "memory.stat", key).value_or(0);
  return CgroupMemoryLimit{limit_bytes, used_bytes};
}

double query_node_available_bytes(const fs::path& root) {
  double available_bytes =
      1024 * read_number(root / "proc/meminfo", "MemAvailable:").value_or(base::kInfinity);
  for (const auto& [limit_bytes, used_bytes] : read_cgroup_memory_limits(root))
    available_bytes = std::min(available_bytes, limit_bytes - used_bytes);
  return available_bytes;
}

template <class Resource>
double query_rlimit_available_bytes(const fs::path& root, Resource resource,
                                    std::string_view usage_key) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return base::kInfinity;
  return static_cast<double>(limit.rlim_cur) -
         1024 * read_number(root / "proc/self/status", usage_key).value_or(0);
}

}  // namespace

std::vector<CgroupMemoryLimit> read_cgroup_memory_limits(const fs::path& root) {
  std::vector<CgroupMemoryLimit> limits;
  std::ifstream file(root / "proc/self/cgroup");
  // Each line is "hierarchy_id:controllers:/path"; the prefix of cgroup v2 is "0::".
  for (std::string line; std::getline(file, line);) {
    const std::string prefix = line.substr(0, line.find('/'));
    const bool is_v1 = std::ranges::contains(base::split_string(prefix, ":,"), "memory");
    if (!is_v1 && prefix != "0::") continue;
    const CgroupLayout& layout = is_v1 ? kCgroupV1 : kCgroupV2;
    for (fs::path cgroup = fs::path(line.substr(prefix.size())).relative_path();;
         cgroup = cgroup.parent_path()) {
      if (const auto limit = read_limit(root / layout.mount_point / cgroup, layout))
        limits.push_back(*limit);
      if (cgroup.empty()) break;
    }
  }
  return limits;
}

double query_available_bytes(int node_rank_count, const fs::path& root) {
  return std::max(0.0, std::min({query_node_available_bytes(root) / node_rank_count,
                                 query_rlimit_available_bytes(root, RLIMIT_AS, "VmSize:"),
                                 query_rlimit_available_bytes(root, RLIMIT_DATA, "VmData:")}));
}

}  // namespace solver_advisor::platform
