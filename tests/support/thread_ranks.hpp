#pragma once

#include <solver_advisor/solver_advisor.h>

#include <algorithm>
#include <barrier>
#include <cstdint>
#include <functional>
#include <ranges>
#include <span>
#include <thread>
#include <vector>

#include "base/statistics.hpp"

namespace solver_advisor::test {

// Simulates MPI ranks by threads.
class ThreadRanks {
 public:
  // Calls `run_rank` with the communicator of each rank, and returns when all calls have returned.
  ThreadRanks(int rank_count, const std::function<void(const solver_advisor_team&)>& run_rank)
      : barrier_(rank_count), send_buffers_(rank_count) {
    std::vector<std::jthread> threads;
    threads.reserve(rank_count);
    for (int rank = 0; rank < rank_count; ++rank) {
      threads.emplace_back([&, rank] {
        RankContext context{this, rank};
        run_rank({sizeof(solver_advisor_team), &context, rank, rank_count, rank_count,
                  reduce_values, exchange_values});
      });
    }
  }

  [[nodiscard]] int get_reduction_count() const { return reduction_count_; }
  [[nodiscard]] int get_exchange_count() const { return exchange_count_; }

 private:
  struct RankContext {
    ThreadRanks* ranks;
    int rank;
  };
  struct SendBuffer {
    std::vector<double> values;
    std::vector<std::int64_t> counts;
  };

  static std::int64_t sum_counts(std::span<const std::int64_t> counts) {
    return std::ranges::fold_left(counts, 0, std::plus());
  }

  static int reduce_values(void* context, double* values, std::int64_t count, int is_maximum) {
    const auto [ranks, rank] = *static_cast<RankContext*>(context);
    ranks->send_buffers_[rank].values.assign(values, values + count);
    ranks->barrier_.arrive_and_wait();
    for (std::int64_t index = 0; index < count; ++index) {
      values[index] = is_maximum != 0 ? -base::kInfinity : 0;
      for (const SendBuffer& buffer : ranks->send_buffers_) {
        const double value = buffer.values.at(index);
        values[index] = is_maximum != 0 ? std::max(values[index], value) : values[index] + value;
      }
    }
    if (rank == 0) ranks->reduction_count_ += 1;
    ranks->barrier_.arrive_and_wait();
    return 0;
  }

  static int exchange_values(void* context, const double* sent, const std::int64_t* sent_counts,
                             double* received, const std::int64_t* /*received_counts*/) {
    const auto [ranks, rank] = *static_cast<RankContext*>(context);
    const std::span counts(sent_counts, ranks->send_buffers_.size());
    ranks->send_buffers_[rank] = {{sent, sent + sum_counts(counts)}, {std::from_range, counts}};
    ranks->barrier_.arrive_and_wait();
    for (const SendBuffer& buffer : ranks->send_buffers_) {
      const std::int64_t offset = sum_counts(std::span(buffer.counts).first(rank));
      received = std::copy_n(buffer.values.begin() + offset, buffer.counts[rank], received);
    }
    if (rank == 0) ranks->exchange_count_ += 1;
    ranks->barrier_.arrive_and_wait();
    return 0;
  }

  std::barrier<> barrier_;
  std::vector<SendBuffer> send_buffers_;
  int reduction_count_ = 0;
  int exchange_count_ = 0;
};

}  // namespace solver_advisor::test
