#include "base/communicator.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <barrier>
#include <numeric>
#include <thread>

#include "base/error.hpp"

namespace solver_advisor::base {
namespace {

constexpr int kRankCount = 3;

// Calls `function` on one thread per rank, with collectives implemented in shared memory.
void run_on_ranks(const std::function<void(const Communicator&)>& function) {
  std::barrier barrier(kRankCount);
  std::vector<std::vector<double>> buffers(kRankCount);
  std::vector<const std::int64_t*> counts(kRankCount);
  const auto run_rank = [&](int rank) {
    const auto all_reduce = [&](std::span<double> values, bool is_maximum) {
      buffers[rank].assign_range(values);
      barrier.arrive_and_wait();
      for (std::size_t index = 0; index < values.size(); ++index) {
        double& result = values[index] = buffers[0][index];
        for (int source = 1; source < kRankCount; ++source) {
          const double value = buffers[source][index];
          result = is_maximum ? std::max(result, value) : result + value;
        }
      }
      barrier.arrive_and_wait();
    };
    const auto all_to_all = [&](const double* send_buffer, const std::int64_t* send_counts,
                                double* receive_buffer, const std::int64_t* receive_counts) {
      buffers[rank].assign(send_buffer,
                           send_buffer + std::reduce(send_counts, send_counts + kRankCount));
      counts[rank] = send_counts;
      barrier.arrive_and_wait();
      for (int source = 0; source < kRankCount; ++source) {
        const std::int64_t offset = std::reduce(counts[source], counts[source] + rank);
        receive_buffer =
            std::copy_n(buffers[source].begin() + offset, receive_counts[source], receive_buffer);
      }
      barrier.arrive_and_wait();
    };
    function(Communicator(rank, kRankCount, kRankCount, all_reduce, all_to_all));
  };
  std::vector<std::jthread> threads;
  threads.reserve(kRankCount);
  for (int rank = 0; rank < kRankCount; ++rank) threads.emplace_back(run_rank, rank);
}

TEST(Communicator, NeedsNoCallbacksOnOneRank) {
  const Communicator communicator;
  EXPECT_EQ(communicator.broadcast_from_root(7), 7);
  EXPECT_EQ(communicator.all_gather_scalar(2), std::vector{2.0});
  EXPECT_EQ(communicator.send_to_ranks({1, 2}, {2}), (std::vector{1.0, 2.0}));
}

TEST(Communicator, RejectsRankOutOfRange) { EXPECT_THROW(Communicator(2, 2, 1, {}, {}), Error); }

TEST(Communicator, ReducesScalarsOfMixedTypes) {
  run_on_ranks([](const Communicator& communicator) {
    int sum = communicator.get_rank() + 1;
    double maximum = -0.5 * sum;
    bool is_rank_one = communicator.get_rank() == 1;
    communicator.all_reduce_sum_scalars(sum);
    communicator.all_reduce_max_scalars(maximum, is_rank_one);
    EXPECT_EQ(sum, 6);
    EXPECT_EQ(maximum, -0.5);
    EXPECT_TRUE(is_rank_one);
  });
}

TEST(Communicator, BroadcastsValueOfRankZero) {
  run_on_ranks([](const Communicator& communicator) {
    EXPECT_EQ(communicator.broadcast_from_root(communicator.get_rank() + 5), 5);
  });
}

TEST(Communicator, ExchangesBuffersOfDifferentSizes) {
  run_on_ranks([](const Communicator& communicator) {
    const int rank = communicator.get_rank();
    const std::vector<std::vector<double>> expected{{}, {0, 1, 2}, {0, 0, 1, 1, 2, 2}};
    EXPECT_EQ(communicator.send_to_ranks(std::vector<double>(3, rank), {0, 1, 2}), expected[rank]);
  });
}

TEST(Communicator, PropagatesErrorOfLowestFailedRank) {
  run_on_ranks([](const Communicator& communicator) {
    const int rank = communicator.get_rank();
    try {
      communicator.run_and_propagate_error([&] {
        if (rank > 0) throw_error(ErrorCode::invalid_matrix, "row {} is empty.", 10 * rank);
      });
      ADD_FAILURE() << "no exception on rank " << rank;
    } catch (const Error& error) {
      EXPECT_EQ(error.get_code(), ErrorCode::invalid_matrix);
      EXPECT_STREQ(error.what(), "on rank 1: row 10 is empty.");
    }
  });
}

TEST(Communicator, PropagatesBadAlloc) {
  run_on_ranks([](const Communicator& communicator) {
    const auto allocate_memory = [&] {
      if (communicator.get_rank() == 2) throw std::bad_alloc();
    };
    EXPECT_THROW(communicator.run_and_propagate_error(allocate_memory), std::bad_alloc);
  });
}

}  // namespace
}  // namespace solver_advisor::base
