#pragma once

#include <omp.h>

#include <optional>
#include <utility>

#include "platform/affinity.hpp"

namespace solver_advisor::platform {

// Sets the calling thread's OpenMP thread count to 1, which oneDNN and XGBoost obey, and restores
// it on destruction.
class ScopedSingleThread {
 public:
  ScopedSingleThread() {
    // LLVM's OpenMP runtime changes a thread's affinity on that thread's first call.
    thread_local bool has_called_openmp = false;
    if (!std::exchange(has_called_openmp, true)) affinity_ = Affinity::get_current();
    saved_thread_count_ = omp_get_max_threads();
    omp_set_num_threads(1);
  }
  ScopedSingleThread(const ScopedSingleThread&) = delete;
  ScopedSingleThread& operator=(const ScopedSingleThread&) = delete;
  ~ScopedSingleThread() {
    omp_set_num_threads(saved_thread_count_);
    if (affinity_) affinity_->restore_mask();
  }

 private:
  std::optional<Affinity> affinity_;
  int saved_thread_count_ = 1;
};

}  // namespace solver_advisor::platform
