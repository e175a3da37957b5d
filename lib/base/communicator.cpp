#include "base/communicator.hpp"

#include <algorithm>
#include <array>
#include <new>
#include <string>
#include <utility>

#include "base/error.hpp"

namespace solver_advisor::base {
namespace {

// Holds an ErrorCode, then a null-terminated message. The callbacks transfer only doubles.
using EncodedError = std::array<double, 512>;
constexpr double kOutOfMemoryCode = -1;

EncodedError encode_error(const std::exception_ptr& exception) {
  EncodedError encoded{static_cast<double>(ErrorCode::job_failed)};
  const auto copy_message = [&](std::string_view text) {
    std::copy_n(text.begin(), std::min(text.size(), encoded.size() - 2), encoded.begin() + 1);
  };
  try {
    std::rethrow_exception(exception);
  } catch (const Error& error) {
    encoded[0] = static_cast<double>(error.get_code());
    copy_message(error.what());
  } catch (const std::bad_alloc&) {
    encoded[0] = kOutOfMemoryCode;
  } catch (const std::exception& error) {
    copy_message(error.what());
  } catch (...) {
    copy_message("an exception of unknown type was thrown.");
  }
  return encoded;
}

}  // namespace

Communicator::Communicator(int rank, int rank_count, int node_rank_count,
                           AllReduceCallback all_reduce, AllToAllCallback all_to_all)
    : rank_(rank),
      rank_count_(rank_count),
      node_rank_count_(node_rank_count),
      all_reduce_(std::move(all_reduce)),
      all_to_all_(std::move(all_to_all)) {
  if (rank < 0 || rank >= rank_count || node_rank_count < 1) {
    throw_error(ErrorCode::invalid_argument,
                "the team has rank {} of {}, with ranks_on_node {}. `rank` must be in [0, ranks), "
                "and `ranks_on_node` at least 1.",
                rank, rank_count, node_rank_count);
  }
}

void Communicator::broadcast_values(std::span<double> values, int root) const {
  if (rank_ != root) std::ranges::fill(values, 0);
  all_reduce_sum(values);
}

std::vector<double> Communicator::all_gather_scalar(double local_value) const {
  std::vector<double> values(rank_count_);
  values[rank_] = local_value;
  all_reduce_sum(values);
  return values;
}

std::vector<std::int64_t> Communicator::exchange_counts(
    const std::vector<std::int64_t>& send_counts) const {
  const std::vector<std::int64_t> unit_counts(rank_count_, 1);
  std::vector<double> counts(rank_count_);
  exchange_values({send_counts.begin(), send_counts.end()}, unit_counts, counts, unit_counts);
  return {counts.begin(), counts.end()};
}

std::vector<double> Communicator::send_to_ranks(
    std::vector<double> send_buffer, const std::vector<std::int64_t>& send_counts) const {
  if (rank_count_ == 1) return send_buffer;
  const std::vector<std::int64_t> receive_counts = exchange_counts(send_counts);
  std::vector<double> receive_buffer;
  run_and_propagate_error([&] {
    receive_buffer.resize(std::ranges::fold_left(receive_counts, std::int64_t{0}, std::plus()));
  });
  exchange_values(send_buffer, send_counts, receive_buffer, receive_counts);
  return receive_buffer;
}

void Communicator::propagate_error(const std::exception_ptr& exception) const {
  // The maximum of rank_count - rank identifies the lowest rank that failed.
  int reversed_rank = exception ? rank_count_ - rank_ : 0;
  all_reduce_max_scalars(reversed_rank);
  if (reversed_rank == 0) return;
  const int failed_rank = rank_count_ - reversed_rank;
  EncodedError encoded = failed_rank == rank_ ? encode_error(exception) : EncodedError{};
  broadcast_values(encoded, failed_rank);
  if (encoded[0] == kOutOfMemoryCode) throw std::bad_alloc();
  throw_error(static_cast<ErrorCode>(encoded[0]), "on rank {}: {}", failed_rank,
              std::string(encoded.begin() + 1, std::find(encoded.begin() + 1, encoded.end(), 0)));
}

}  // namespace solver_advisor::base
