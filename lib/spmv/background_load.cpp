#include "spmv/background_load.hpp"

#include <latch>
#include <memory>

#include "spmv/reference_spmv.hpp"

namespace solver_advisor::spmv {

BackgroundLoad::BackgroundLoad(const Pattern& pattern, int thread_count) {
  const auto start_latch = std::make_shared<std::latch>(thread_count);
  for (int index = 0; index < thread_count; ++index) {
    threads_.emplace_back([&pattern, start_latch](const std::stop_token& stop_token) {
      ReferenceSpmv kernel(pattern);
      start_latch->count_down();
      while (!stop_token.stop_requested()) kernel.multiply_vector();
    });
  }
  start_latch->wait();
}

// Requests all threads to stop before joining any, so that they terminate concurrently.
BackgroundLoad::~BackgroundLoad() {
  for (std::jthread& thread : threads_) thread.request_stop();
}

}  // namespace solver_advisor::spmv
