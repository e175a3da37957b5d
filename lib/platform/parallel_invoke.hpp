#pragma once

#include <cstddef>
#include <system_error>
#include <thread>

#include "platform/affinity.hpp"

namespace solver_advisor::platform {

// The number of threads that the application allows for library calls from this thread.
inline thread_local int max_thread_count = 1;

[[nodiscard]] inline bool should_use_second_thread(std::size_t entry_count) {
  // For fewer entries, starting a thread takes longer than the time that it saves.
  constexpr std::size_t kMinEntryCount = 300'000;
  if (max_thread_count < 2 || entry_count < kMinEntryCount) return false;
  return Affinity::get_current().count_cpus() > 1;
}

// Calls two independent functions. If `use_thread` is set and a thread can be started, `second`
// runs on that thread. `second` must not throw.
template <class First, class Second>
void parallel_invoke(bool use_thread, const First& first, const Second& second) {
  std::jthread thread;
  try {
    if (use_thread) thread = std::jthread(second);
  } catch (const std::system_error&) {
    use_thread = false;
  }
  first();
  if (!use_thread) second();
}

}  // namespace solver_advisor::platform
