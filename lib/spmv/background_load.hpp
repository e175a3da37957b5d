#pragma once

#include <thread>
#include <vector>

#include "spmv/pattern.hpp"

namespace solver_advisor::spmv {

// During the lifetime of this object, threads run SpMVs on private copies of a pattern, to simulate
// the memory traffic of the other ranks of an MPI job.
class BackgroundLoad {
 public:
  // Returns when all threads have started.
  BackgroundLoad(const Pattern& pattern, int thread_count);
  BackgroundLoad(const BackgroundLoad&) = delete;
  BackgroundLoad& operator=(const BackgroundLoad&) = delete;
  ~BackgroundLoad();

 private:
  std::vector<std::jthread> threads_;
};

}  // namespace solver_advisor::spmv
