#pragma once

#include <chrono>

namespace solver_advisor::base {

class Stopwatch {
 public:
  [[nodiscard]] double get_elapsed_seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace solver_advisor::base
