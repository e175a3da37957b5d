#pragma once

#include <string>

namespace solver_advisor::platform {

// The data cache capacity that is available to one core.
struct CacheSizes {
  double l1_bytes = 32 << 10;
  double l2_bytes = 1 << 20;
  double last_level_bytes = 32 << 20;

  bool operator==(const CacheSizes& other) const = default;
};

struct Machine {
  std::string processor;
  // BogoMIPS divided by 100. Virtual machines report one model name for processors with different
  // clock rates.
  int bogomips = 0;
  CacheSizes caches;

  bool operator==(const Machine& other) const = default;
};

// The conditions under which SpMV is timed.
struct TimingConfig {
  int busy_core_count = 1;
  std::string matrix_type = "seqaij";

  bool operator==(const TimingConfig& other) const = default;
};

// Reads /proc and /sys; values that they lack keep their defaults. The last-level cache is divided
// among `busy_core_count` cores.
[[nodiscard]] Machine detect_machine(int busy_core_count = 1);
// Counts the physical cores in the affinity mask of the calling thread.
[[nodiscard]] int count_usable_cores();
// Returns the minimum of the physical memory and the cgroup memory limits of this process.
[[nodiscard]] double query_memory_limit_bytes();

}  // namespace solver_advisor::platform
