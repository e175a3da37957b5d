#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <span>
#include <vector>

namespace solver_advisor::base {

// The group of MPI ranks that solve one system, accessed through callbacks so that the core does
// not link MPI. The default has one rank and never communicates. All ranks must make the same
// collective calls in the same order.
class Communicator {
 public:
  // Reduces `values` in place, by maximum or by sum. Every rank must receive the same result.
  using AllReduceCallback = std::function<void(std::span<double> values, bool is_maximum)>;
  // Follows MPI_Alltoallv, with both buffers packed in rank order.
  using AllToAllCallback =
      std::function<void(const double* send_buffer, const std::int64_t* send_counts,
                         double* receive_buffer, const std::int64_t* receive_counts)>;

  Communicator() = default;
  Communicator(int rank, int rank_count, int node_rank_count, AllReduceCallback all_reduce,
               AllToAllCallback all_to_all);

  [[nodiscard]] int get_rank() const { return rank_; }
  [[nodiscard]] int get_rank_count() const { return rank_count_; }
  [[nodiscard]] int get_node_rank_count() const { return node_rank_count_; }

  void all_reduce_sum(std::span<double> values) const {
    if (rank_count_ > 1) all_reduce_(values, false);
  }
  void all_reduce_max(std::span<double> values) const {
    if (rank_count_ > 1) all_reduce_(values, true);
  }
  // These functions reduce scalars of any arithmetic type in a single message.
  template <class... Numbers>
  void all_reduce_sum_scalars(Numbers&... numbers) const {
    all_reduce_scalars(false, numbers...);
  }
  template <class... Numbers>
  void all_reduce_max_scalars(Numbers&... numbers) const {
    all_reduce_scalars(true, numbers...);
  }

  // Overwrites `values` with those of rank `root`.
  void broadcast_values(std::span<double> values, int root = 0) const;
  // Returns the `local_value` of rank 0. Processors may round differently, so ranks must branch on
  // the value of one rank.
  template <class Number>
  [[nodiscard]] Number broadcast_from_root(Number local_value) const {
    Number root_value = rank_ == 0 ? local_value : Number{};
    all_reduce_sum_scalars(root_value);
    return root_value;
  }
  // Returns the `local_value` of every rank, in rank order.
  [[nodiscard]] std::vector<double> all_gather_scalar(double local_value) const;

  // Returns the number of values that this rank will receive from each rank.
  [[nodiscard]] std::vector<std::int64_t> exchange_counts(
      const std::vector<std::int64_t>& send_counts) const;
  void exchange_values(const std::vector<double>& send_buffer,
                       const std::vector<std::int64_t>& send_counts,
                       std::vector<double>& receive_buffer,
                       const std::vector<std::int64_t>& receive_counts) const {
    all_to_all_(send_buffer.data(), send_counts.data(), receive_buffer.data(),
                receive_counts.data());
  }
  // Sends the next `send_counts[rank]` values of `send_buffer` to each rank, and returns the
  // received values.
  [[nodiscard]] std::vector<double> send_to_ranks(
      std::vector<double> send_buffer, const std::vector<std::int64_t>& send_counts) const;

  // Calls `function`, which must not communicate. If it throws on any rank, all ranks throw the
  // exception of the lowest such rank.
  template <class Function>
  void run_and_propagate_error(const Function& function) const {
    if (rank_count_ == 1) return function();
    std::exception_ptr exception;
    try {
      function();
    } catch (...) {
      exception = std::current_exception();
    }
    propagate_error(exception);
  }

 private:
  template <class... Numbers>
  void all_reduce_scalars(bool is_maximum, Numbers&... numbers) const {
    if (rank_count_ == 1) return;
    double values[] = {static_cast<double>(numbers)...};
    all_reduce_(values, is_maximum);
    const double* next_value = values;
    ((numbers = static_cast<Numbers>(*next_value++)), ...);
  }
  void propagate_error(const std::exception_ptr& exception) const;

  int rank_ = 0;
  int rank_count_ = 1;
  int node_rank_count_ = 1;
  AllReduceCallback all_reduce_;
  AllToAllCallback all_to_all_;
};

}  // namespace solver_advisor::base
