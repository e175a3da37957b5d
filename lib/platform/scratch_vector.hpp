#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <vector>

namespace solver_advisor::platform {

inline constexpr std::size_t kHugePageBytes = std::size_t{2} << 20U;

// Requests transparent huge pages, because the page faults of a new array can take longer than the
// arithmetic on it.
inline void request_huge_pages(void* memory, std::size_t bytes) {
  if (std::align(kHugePageBytes, kHugePageBytes, memory, bytes) != nullptr)
    madvise(memory, bytes / kHugePageBytes * kHugePageBytes, MADV_HUGEPAGE);
}

template <class Array>
void reserve_with_huge_pages(Array& array, std::size_t count) {
  array.reserve(count);
  request_huge_pages(array.data(), count * sizeof *array.data());
}

template <class Array>
void resize_with_huge_pages(Array& array, std::size_t count) {
  reserve_with_huge_pages(array, count);
  array.resize(count);
}

template <class T>
struct HugePageAllocator {
  using value_type = T;

  HugePageAllocator() = default;
  template <class U>
  explicit HugePageAllocator(const HugePageAllocator<U>& /*other*/) {}

  static T* allocate(std::size_t count) {
    const std::size_t bytes = count * sizeof(T);
    if (bytes < kHugePageBytes / 2) return std::allocator<T>().allocate(count);
    const std::size_t padded_bytes =
        std::min(bytes + bytes / 5, (bytes + kHugePageBytes - 1) / kHugePageBytes * kHugePageBytes);
    void* const memory = operator new(padded_bytes, std::align_val_t{kHugePageBytes});
    request_huge_pages(memory, padded_bytes);
    return static_cast<T*>(memory);
  }

  static void deallocate(T* memory, std::size_t count) {
    if (count * sizeof(T) < kHugePageBytes / 2) {
      std::allocator<T>().deallocate(memory, count);
    } else {
      operator delete(memory, std::align_val_t{kHugePageBytes});
    }
  }

  bool operator==(const HugePageAllocator& /*other*/) const = default;
};

// A vector for work arrays with one element per matrix row.
template <class T>
using ScratchVector = std::vector<T, HugePageAllocator<T>>;

}  // namespace solver_advisor::platform
