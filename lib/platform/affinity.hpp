#pragma once

#include <sched.h>

namespace solver_advisor::platform {

// The CPU affinity mask of a thread. If OMP_PROC_BIND or OMP_PLACES is set, loading an OpenMP
// runtime, as oneDNN does, binds the loading thread to one core.
struct Affinity {
  [[nodiscard]] static Affinity get_current() {
    Affinity affinity{};
    sched_getaffinity(0, sizeof affinity.cpu_mask, &affinity.cpu_mask);
    return affinity;
  }

  [[nodiscard]] int count_cpus() const { return CPU_COUNT(&cpu_mask); }
  void restore_mask() const { sched_setaffinity(0, sizeof cpu_mask, &cpu_mask); }

  cpu_set_t cpu_mask;
};

}  // namespace solver_advisor::platform
