#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>
#include <span>

#include "platform/scratch_vector.hpp"

namespace solver_advisor::platform {

// An array of numbers that are initially zero. Unlike a vector, it does not write to new pages,
// which the kernel has already cleared.
template <class Number>
class ZeroedArray {
 public:
  ZeroedArray() = default;
  explicit ZeroedArray(std::size_t count) {
    constexpr std::size_t kCacheLineBytes = 64;
    const std::size_t bytes = count * sizeof(Number);
    const std::size_t alignment = bytes < kHugePageBytes ? kCacheLineBytes : kHugePageBytes;
    std::size_t allocated_bytes = bytes + alignment;
    void* memory = std::calloc(allocated_bytes, 1);
    if (memory == nullptr) throw std::bad_alloc();
    owner_.reset(memory);
    values_ = {static_cast<Number*>(std::align(alignment, bytes, memory, allocated_bytes)), count};
    request_huge_pages(memory, bytes);
  }

  [[nodiscard]] Number& operator[](std::size_t index) { return values_[index]; }
  [[nodiscard]] const Number& operator[](std::size_t index) const { return values_[index]; }
  [[nodiscard]] std::span<Number> get_span() { return values_; }

 private:
  struct Deleter {
    void operator()(void* memory) const { std::free(memory); }
  };

  std::unique_ptr<void, Deleter> owner_;
  std::span<Number> values_;
};

}  // namespace solver_advisor::platform
