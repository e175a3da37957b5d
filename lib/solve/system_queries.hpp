#pragma once

#include <chrono>
#include <functional>

#include "platform/memory.hpp"

namespace solver_advisor::solve {

// AdaptiveSolver reaches the operating system only through these functions, which tests replace.
struct SystemQueries {
  // Returns the seconds since an arbitrary origin.
  std::function<double()> read_clock = [] {
    const auto elapsed = std::chrono::steady_clock::now().time_since_epoch();
    return std::chrono::duration<double>(elapsed).count();
  };
  // Returns the bytes that this rank may still allocate.
  std::function<double(int node_rank_count)> query_available_bytes = [](int node_rank_count) {
    return platform::query_available_bytes(node_rank_count);
  };
};

}  // namespace solver_advisor::solve
