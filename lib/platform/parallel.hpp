#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

#include "platform/affinity.hpp"

namespace solver_advisor::platform {

// Calls function(0) to function(count - 1), with one thread per CPU in the affinity mask. Only the
// command-line tools use it: the library must not start a thread pool in an application.
template <class Function>
void for_each_in_parallel(std::size_t count, const Function& function) {
  std::atomic<std::size_t> next_index = 0;
  std::vector<std::future<void>> threads(
      std::min<std::size_t>(count, std::max(1, Affinity::get_current().count_cpus())));
  for (std::future<void>& thread : threads) {
    thread = std::async(std::launch::async, [&] {
      for (std::size_t index = next_index++; index < count; index = next_index++) function(index);
    });
  }
  for (std::future<void>& thread : threads) thread.get();
}

}  // namespace solver_advisor::platform
