#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "arrays.hpp"
#include "boundary.hpp"
#include "communicator.hpp"
#include "handles.hpp"
#include "io/system_file.hpp"

namespace solver_advisor::capi {
namespace {

using base::ErrorCode;
using base::throw_error;

template <class Index>
solver_advisor_matrix make_sequential_matrix(std::int64_t row_count, std::int64_t column_count,
                                             std::int64_t entry_count, const Index* offsets,
                                             const Index* indices, const double* values,
                                             int index_base, int layout) {
  const sparse::Shape shape = make_shape(row_count, column_count, layout);
  return {{shape, make_matrix_view(shape, entry_count, offsets, indices, values, index_base)}};
}

template <class Index>
sparse::CompressedView<Index> make_local_rows_view(std::int64_t row_count, const Index* offsets,
                                                   const Index* indices, const double* values,
                                                   int index_base) {
  static constexpr Index kEmptyOffsets = 0;
  if (row_count == 0) return {{&kEmptyOffsets, 1}};
  const std::int64_t entry_count =
      row_count > 0 && offsets != nullptr ? offsets[row_count] - index_base : 0;
  return make_matrix_view({row_count, row_count}, entry_count, offsets, indices, values,
                          index_base);
}

template <class Index>
solver_advisor_matrix make_distributed_matrix(const solver_advisor_team* team,
                                              std::int64_t row_count, const Index* offsets,
                                              const Index* indices, const double* values,
                                              const Index* off_diagonal_offsets,
                                              const Index* off_diagonal_columns,
                                              const double* off_diagonal_values, int index_base) {
  const base::Communicator communicator = make_communicator(team);
  std::optional<sparse::Matrix> diagonal_block;
  sparse::CompressedView<Index> off_diagonal_block;
  communicator.run_and_propagate_error([&] {
    diagonal_block.emplace(sparse::Shape{row_count, row_count},
                           make_local_rows_view(row_count, offsets, indices, values, index_base));
    off_diagonal_block = make_local_rows_view(row_count, off_diagonal_offsets, off_diagonal_columns,
                                              off_diagonal_values, index_base);
  });
  auto distributed_part = std::make_unique<const sparse::DistributedPart>(
      sparse::make_distributed_part(communicator, *diagonal_block, off_diagonal_block));
  return {*diagonal_block,
          communicator.get_rank_count() > 1 ? std::move(distributed_part) : nullptr};
}

}  // namespace
}  // namespace solver_advisor::capi

using namespace solver_advisor::capi;

const solver_advisor::sparse::Matrix& solver_advisor_matrix::get_sequential_matrix() const {
  if (distributed_part)
    throw_error(
        ErrorCode::invalid_argument,
        "`matrix` is distributed, but this function requires the entire matrix on one rank.");
  return matrix;
}

solver_advisor_status solver_advisor_matrix_create_i32(int64_t row_count, int64_t column_count,
                                                       int64_t entry_count, const int32_t* offsets,
                                                       const int32_t* indices, const double* values,
                                                       int index_base, int layout,
                                                       solver_advisor_matrix** matrix) {
  return create_handle(__func__, matrix, [&] {
    return make_sequential_matrix(row_count, column_count, entry_count, offsets, indices, values,
                                  index_base, layout);
  });
}

solver_advisor_status solver_advisor_matrix_create_i64(int64_t row_count, int64_t column_count,
                                                       int64_t entry_count, const int64_t* offsets,
                                                       const int64_t* indices, const double* values,
                                                       int index_base, int layout,
                                                       solver_advisor_matrix** matrix) {
  return create_handle(__func__, matrix, [&] {
    return make_sequential_matrix(row_count, column_count, entry_count, offsets, indices, values,
                                  index_base, layout);
  });
}

solver_advisor_status solver_advisor_matrix_create_shared_i32(
    const solver_advisor_team* team, int64_t row_count, const int32_t* offsets,
    const int32_t* indices, const double* values, const int32_t* off_diagonal_offsets,
    const int32_t* off_diagonal_columns, const double* off_diagonal_values, int index_base,
    solver_advisor_matrix** matrix) {
  return create_handle(__func__, matrix, [&] {
    return make_distributed_matrix(team, row_count, offsets, indices, values, off_diagonal_offsets,
                                   off_diagonal_columns, off_diagonal_values, index_base);
  });
}

solver_advisor_status solver_advisor_matrix_create_shared_i64(
    const solver_advisor_team* team, int64_t row_count, const int64_t* offsets,
    const int64_t* indices, const double* values, const int64_t* off_diagonal_offsets,
    const int64_t* off_diagonal_columns, const double* off_diagonal_values, int index_base,
    solver_advisor_matrix** matrix) {
  return create_handle(__func__, matrix, [&] {
    return make_distributed_matrix(team, row_count, offsets, indices, values, off_diagonal_offsets,
                                   off_diagonal_columns, off_diagonal_values, index_base);
  });
}

solver_advisor_status solver_advisor_matrix_read(const char* path, solver_advisor_matrix** matrix) {
  return create_handle(__func__, matrix, [&] {
    const solver_advisor::sparse::LinearSystem system =
        solver_advisor::io::read_system(require_non_null(path, "path"));
    return solver_advisor_matrix{system.matrix, nullptr,
                                 solver_advisor::config::make_problem_context(system)};
  });
}

void solver_advisor_matrix_destroy(solver_advisor_matrix* matrix) { delete matrix; }
