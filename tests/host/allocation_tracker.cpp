#include "host/allocation_tracker.hpp"

#include <malloc.h>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <new>

namespace solver_advisor::heap {

std::atomic<std::int64_t> live_bytes = 0;
std::atomic<std::int64_t> peak_bytes = 0;
std::atomic<std::int64_t> remaining_allocation_count = -1;

}  // namespace solver_advisor::heap

using namespace solver_advisor::heap;

void* operator new(std::size_t bytes, std::align_val_t alignment) {
  void* memory = nullptr;
  if (remaining_allocation_count == 0 ||
      posix_memalign(&memory, static_cast<std::size_t>(alignment), bytes) != 0)
    throw std::bad_alloc();
  if (remaining_allocation_count > 0) --remaining_allocation_count;
  peak_bytes = std::max<std::int64_t>(
      peak_bytes, live_bytes += static_cast<std::int64_t>(malloc_usable_size(memory)));
  return memory;
}

void* operator new(std::size_t bytes) {
  return operator new(bytes, std::align_val_t{alignof(std::max_align_t)});
}

void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept try {
  return operator new(bytes);
} catch (const std::bad_alloc&) {
  return nullptr;
}

[[gnu::noinline]] void operator delete(void* memory) noexcept {
  live_bytes -= static_cast<std::int64_t>(malloc_usable_size(memory));
  std::free(memory);
}

void operator delete(void* memory, std::size_t /*bytes*/) noexcept { operator delete(memory); }

void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept {
  operator delete(memory);
}

void operator delete(void* memory, std::size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
  operator delete(memory);
}
