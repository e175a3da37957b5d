#pragma once

#include <atomic>
#include <cstdint>

// allocation_tracker.cpp replaces operator new and operator delete to maintain these counters.
namespace solver_advisor::heap {

extern std::atomic<std::int64_t> live_bytes;
extern std::atomic<std::int64_t> peak_bytes;
// Every allocation fails once this count reaches 0. A negative count disables the failures.
extern std::atomic<std::int64_t> remaining_allocation_count;

}  // namespace solver_advisor::heap
