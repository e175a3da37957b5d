#pragma once

#include <filesystem>
#include <vector>

// In these functions, `root` is the directory that contains proc/ and sys/.
namespace solver_advisor::platform {

struct CgroupMemoryLimit {
  double limit_bytes = 0;
  // The usage excludes the page cache, which the kernel reclaims on demand.
  double used_bytes = 0;
};

// Returns the limits of this process's cgroups (v1 and v2) and of their ancestors, innermost first.
// Cgroups without a limit are omitted.
[[nodiscard]] std::vector<CgroupMemoryLimit> read_cgroup_memory_limits(
    const std::filesystem::path& root = "/");

// Returns the bytes that this process can still allocate. The memory available on the node and in
// the cgroups is divided by `node_rank_count`; RLIMIT_AS and RLIMIT_DATA apply per process.
[[nodiscard]] double query_available_bytes(int node_rank_count,
                                           const std::filesystem::path& root = "/");

}  // namespace solver_advisor::platform
