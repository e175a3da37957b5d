#include "petsc/petsc_system.hpp"

#include <petscdmshell.h>

#include <algorithm>
#include <ranges>
#include <tuple>

#include "base/statistics.hpp"
#include "petsc/stored_context.h"

namespace solver_advisor::worker {
namespace {

MPI_Comm get_comm(Mat matrix) { return PetscObjectComm(reinterpret_cast<PetscObject>(matrix)); }

void copy_to_vector(std::span<const double> local_values, Vec vector) {
  PetscScalar* array = nullptr;
  check_petsc(VecGetArray(vector, &array));
  std::ranges::copy(local_values, array);
  check_petsc(VecRestoreArray(vector, &array));
}

}  // namespace

void initialise_petsc() {
  // A crash must terminate the process immediately, and the user's option files must not alter a
  // timing.
  for (const char* option : {"-no_signal_handler", "-skip_petscrc"}) {
    check_petsc(PetscOptionsSetValue(nullptr, option, nullptr));
  }
  check_petsc(PetscInitializeNoArguments());
  petsc::push_recording_error_handler();
}

PetscSystem::PetscSystem(const sparse::CompressedView<std::int32_t>& rows,
                         std::int64_t column_count)
    : x_values_(column_count), b_values_(rows.get_line_count(), 1.0) {
  create_sequential_system(rows);
}

PetscSystem::PetscSystem(const sparse::CompressedView<std::int32_t>& rows,
                         std::span<const std::int32_t> row_starts)
    : x_values_(rows.get_line_count()), b_values_(rows.get_line_count(), 1.0) {
  if (row_starts.size() <= 2) {
    create_sequential_system(rows);
    return;
  }
  int rank = 0;
  MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
  const PetscInt first_row = row_starts[rank];
  const PetscInt local_row_count = row_starts[rank + 1] - first_row;
  const std::int64_t first_entry = rows.offsets[first_row];
  for (const std::int32_t offset : rows.offsets.subspan(first_row, local_row_count + 1))
    offsets_.push_back(static_cast<PetscInt>(offset - first_entry));
  indices_.assign(rows.indices.begin() + first_entry,
                  rows.indices.begin() + first_entry + offsets_.back());
  check_petsc(MatCreateMPIAIJWithArrays(
      PETSC_COMM_WORLD, local_row_count, local_row_count, row_starts.back(), row_starts.back(),
      offsets_.data(), indices_.data(), rows.values.data() + first_entry, matrix_.get_address()));
  check_petsc(VecCreateMPIWithArray(PETSC_COMM_WORLD, 1, local_row_count, row_starts.back(),
                                    x_values_.data() + first_row, x_.get_address()));
  check_petsc(VecCreateMPIWithArray(PETSC_COMM_WORLD, 1, local_row_count, row_starts.back(),
                                    b_values_.data() + first_row, b_.get_address()));
}

void PetscSystem::create_sequential_system(const sparse::CompressedView<std::int32_t>& rows) {
  offsets_.assign(rows.offsets.begin(), rows.offsets.end());
  indices_.assign(rows.indices.begin(), rows.indices.end());
  values_.assign(rows.values.begin(), rows.values.end());
  values_.resize(indices_.size(), 1.0);
  const auto row_count = static_cast<PetscInt>(b_values_.size());
  const auto column_count = static_cast<PetscInt>(x_values_.size());
  check_petsc(MatCreateSeqAIJWithArrays(PETSC_COMM_SELF, row_count, column_count, offsets_.data(),
                                        indices_.data(), values_.data(), matrix_.get_address()));
  check_petsc(
      VecCreateSeqWithArray(PETSC_COMM_SELF, 1, column_count, x_values_.data(), x_.get_address()));
  check_petsc(
      VecCreateSeqWithArray(PETSC_COMM_SELF, 1, row_count, b_values_.data(), b_.get_address()));
}

void PetscSystem::attach_context(const sparse::SystemAttachments& attachments,
                                 Mat operator_matrix) {
  if (!attachments.fields.empty() || !attachments.coordinates.empty())
    check_petsc(DMShellCreate(get_comm(get_matrix()), dm_.get_address()));
  if (!attachments.fields.empty()) set_fields(attachments.fields);
  if (!attachments.coordinates.empty()) {
    set_coordinates(attachments.coordinates,
                    static_cast<PetscInt>(attachments.discretisation.coordinate_dimension));
  }
  store_discretisation(attachments.discretisation);
  if (attachments.block_size > 1) {
    for (Mat matrix : {get_matrix(), operator_matrix})
      check_petsc(MatSetBlockSize(matrix, attachments.block_size));
  }
  PetscInt first_row = 0;
  PetscInt end_row = 0;
  check_petsc(MatGetOwnershipRange(get_matrix(), &first_row, &end_row));
  const std::size_t row_count = b_values_.size();
  for (const auto& [values, set_null_space, matrix] :
       {std::tuple(&attachments.null_space, &MatSetNullSpace, operator_matrix),
        {&attachments.near_null_space, &MatSetNearNullSpace, get_matrix()}}) {
    std::vector<PetscHandle<Vec, VecDestroy>> handles(values->size() / row_count);
    std::vector<Vec> vectors;
    for (auto& handle : handles) {
      check_petsc(MatCreateVecs(get_matrix(), handle.get_address(), nullptr));
      copy_to_vector(
          std::span(*values).subspan(vectors.size() * row_count + first_row, end_row - first_row),
          handle.get());
      vectors.push_back(handle.get());
    }
    if (vectors.empty()) continue;
    PetscHandle<MatNullSpace, MatNullSpaceDestroy> null_space;
    check_petsc(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_FALSE,
                                   static_cast<PetscInt>(vectors.size()), vectors.data(),
                                   null_space.get_address()));
    check_petsc(set_null_space(matrix, null_space.get()));
  }
}

void PetscSystem::store_discretisation(const sparse::Discretisation& discretisation) {
  std::ranges::copy(discretisation.grid_shape, stored_context_.grid_shape);
  std::ranges::copy(discretisation.is_periodic, stored_context_.is_periodic);
  stored_context_.coordinate_dimension = discretisation.coordinate_dimension;
  stored_context_.element_degree = discretisation.element_degree;
  stored_context_.constraint_row_count = discretisation.constraint_row_count;
  stored_context_.primal_mass_ratio = discretisation.primal_mass_ratio;
  PetscHandle<PetscContainer, PetscContainerDestroy> container;
  check_petsc(PetscContainerCreate(PETSC_COMM_SELF, container.get_address()));
  check_petsc(PetscContainerSetPointer(container.get(), &stored_context_));
  check_petsc(PetscObjectCompose(reinterpret_cast<PetscObject>(get_matrix()), STORED_CONTEXT_KEY,
                                 reinterpret_cast<PetscObject>(container.get())));
}

void PetscSystem::set_coordinates(std::span<const double> coordinates, PetscInt dimension) {
  PetscInt first_row = 0;
  PetscInt end_row = 0;
  check_petsc(MatGetOwnershipRange(get_matrix(), &first_row, &end_row));
  const std::size_t rows_per_node = b_values_.size() * dimension / coordinates.size();
  const std::span local_coordinates = coordinates.subspan(
      first_row / rows_per_node * dimension, (end_row - first_row) / rows_per_node * dimension);
  PetscHandle<Vec, VecDestroy> vector;
  check_petsc(VecCreate(get_comm(get_matrix()), vector.get_address()));
  check_petsc(
      VecSetSizes(vector.get(), static_cast<PetscInt>(local_coordinates.size()), PETSC_DETERMINE));
  check_petsc(VecSetBlockSize(vector.get(), dimension));
  check_petsc(VecSetType(vector.get(), VECSTANDARD));
  copy_to_vector(local_coordinates, vector.get());
  check_petsc(DMSetCoordinateDim(get_dm(), dimension));
  check_petsc(DMSetCoordinates(get_dm(), vector.get()));
}

void PetscSystem::set_fields(std::span<const std::int32_t> row_fields) {
  PetscInt first_row = 0;
  PetscInt end_row = 0;
  check_petsc(MatGetOwnershipRange(get_matrix(), &first_row, &end_row));
  field_rows_.resize(1 + std::ranges::max(row_fields));
  for (PetscInt row = first_row; row < end_row; ++row) field_rows_[row_fields[row]].push_back(row);
  check_petsc(DMShellSetContext(get_dm(), this));
  check_petsc(DMSetNumFields(get_dm(), static_cast<PetscInt>(field_rows_.size())));
  check_petsc(DMShellSetCreateFieldDecomposition(get_dm(), create_field_decomposition));
}

PetscErrorCode PetscSystem::create_field_decomposition(DM dm, PetscInt* field_count,
                                                       char*** /*names*/, IS** fields,
                                                       DM** /*field_dms*/) {
  void* context = nullptr;
  PetscCall(DMShellGetContext(dm, &context));
  const auto& field_rows = static_cast<const PetscSystem*>(context)->field_rows_;
  *field_count = static_cast<PetscInt>(field_rows.size());
  PetscCall(PetscMalloc1(field_rows.size(), fields));
  for (const auto& [field, indices] : std::views::enumerate(field_rows)) {
    PetscCall(ISCreateGeneral(PetscObjectComm(reinterpret_cast<PetscObject>(dm)),
                              static_cast<PetscInt>(indices.size()), indices.data(),
                              PETSC_COPY_VALUES, &(*fields)[field]));
  }
  return {};
}

void PetscSystem::set_values(std::span<const double> values, std::span<const double> b) {
  PetscScalar* array = nullptr;
  check_petsc(MatSeqAIJGetArray(get_matrix(), &array));
  std::ranges::copy(values, array);
  check_petsc(MatSeqAIJRestoreArray(get_matrix(), &array));
  check_petsc(MatAssemblyBegin(get_matrix(), MAT_FINAL_ASSEMBLY));
  check_petsc(MatAssemblyEnd(get_matrix(), MAT_FINAL_ASSEMBLY));
  copy_to_vector(b, b_.get());
}

double PetscSystem::measure_matmult_seconds(const std::string& matrix_type) const {
  PetscHandle<Mat, MatDestroy> converted;
  if (matrix_type != MATSEQAIJ) {
    check_petsc(
        MatConvert(get_matrix(), matrix_type.c_str(), MAT_INITIAL_MATRIX, converted.get_address()));
  }
  Mat timed_matrix = converted.get() == nullptr ? get_matrix() : converted.get();
  check_petsc(VecSet(get_x(), 1));
  // A small SpMV is as fast as reading the clock, so the calls are timed in batches.
  const std::size_t batch_size = 1 + 10'000 / (indices_.size() + offsets_.size() + 100);
  const auto run_batch = [&] {
    for (std::size_t call = 0; call < batch_size; ++call)
      check_petsc(MatMult(timed_matrix, get_x(), get_b()));
  };
  double min_seconds = base::kInfinity;
  for (int round = 0; round < 3; ++round)
    min_seconds = std::min(min_seconds, base::measure_median_seconds(run_batch, 0.005));
  return min_seconds / static_cast<double>(batch_size);
}

}  // namespace solver_advisor::worker
