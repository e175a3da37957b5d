/**
 * Distributed matrices in C++17, with the conventions of solver_advisor.hpp.
 *
 * @since 0.10
 */
#pragma once

#include <cstdint>
#include <solver_advisor/solver_advisor.hpp>

namespace solver_advisor {

/**
 * The application's collective operations; see solver_advisor_team. If one throws, the library's
 * call throws Error.
 */
class Communicator {
 public:
  /**
   * @param[in] rank            The rank of this process, from 0.
   * @param[in] rank_count      The number of ranks.
   * @param[in] node_rank_count The number of processes that share this node's memory.
   */
  Communicator(int rank, int rank_count, int node_rank_count)
      : team_{sizeof team_, this, rank, rank_count, node_rank_count, call_reduce, call_exchange} {}
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  virtual ~Communicator() = default;

  /** Implements MPI_Allreduce() with MPI_IN_PLACE, and MPI_MAX or MPI_SUM. */
  virtual void reduce_values(double* values, std::int64_t count, bool use_maximum) = 0;
  /** Implements MPI_Alltoallv() on contiguous buffers in rank order. */
  virtual void exchange_values(const double* send_buffer, const std::int64_t* send_counts,
                               double* receive_buffer, const std::int64_t* receive_counts) = 0;

  /** @return The C struct, which refers to this object. */
  [[nodiscard]] const solver_advisor_team* get() const { return &team_; }

 private:
  static int call_reduce(void* self, double* values, std::int64_t count, int use_maximum) try {
    static_cast<Communicator*>(self)->reduce_values(values, count, use_maximum != 0);
    return 0;
  } catch (...) {
    return -1;
  }

  static int call_exchange(void* self, const double* send_buffer, const std::int64_t* send_counts,
                           double* receive_buffer, const std::int64_t* receive_counts) try {
    static_cast<Communicator*>(self)->exchange_values(send_buffer, send_counts, receive_buffer,
                                                      receive_counts);
    return 0;
  } catch (...) {
    return -1;
  }

  solver_advisor_team team_;
};

/** The CSR arrays of one block of a rank's rows. */
template <class Index>
struct CsrBlock {
  const Index* offsets;
  const Index* indices;
  const double* values;
};

/**
 * Creates a distributed matrix; see solver_advisor_matrix_create_shared_i32(). The call is
 * collective, as are recommend() and compute_features() on the result.
 *
 * @param[in] communicator       It must outlive the matrix.
 * @param[in] row_count          Number of local rows.
 * @param[in] diagonal_block     Viewed, with column indices relative to the rank's first row.
 * @param[in] off_diagonal_block Copied, with global column indices.
 * @param[in] index_base         0 or 1; applies to offsets and indices.
 */
template <class Index>
[[nodiscard]] Matrix make_distributed_matrix(const Communicator& communicator,
                                             std::int64_t row_count,
                                             const CsrBlock<Index>& diagonal_block,
                                             const CsrBlock<Index>& off_diagonal_block,
                                             int index_base = 0) {
  using detail::cast_indices;
  const auto call = [&](auto function, auto tag) {
    return detail::call_for_result<solver_advisor_matrix*>(
        function, communicator.get(), row_count, cast_indices(diagonal_block.offsets, tag),
        cast_indices(diagonal_block.indices, tag), diagonal_block.values,
        cast_indices(off_diagonal_block.offsets, tag),
        cast_indices(off_diagonal_block.indices, tag), off_diagonal_block.values, index_base);
  };
  return Matrix(detail::dispatch_on_index_width<Index>(
      call, solver_advisor_matrix_create_shared_i32, solver_advisor_matrix_create_shared_i64));
}

}  // namespace solver_advisor
