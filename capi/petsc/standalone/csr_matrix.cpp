#include "petsc/standalone/csr_matrix.hpp"

#include <algorithm>
#include <limits>
#include <type_traits>

#include "base/error.hpp"
#include "platform/scratch_vector.hpp"

namespace solver_advisor::petsc {
namespace {

using Rows = sparse::CompressedView<PetscInt>;
using RowStorage = sparse::CompressedStorage<PetscInt>;

template <class Source, class Destination>
void copy_with_offset(std::span<const Source> source, Source shift,
                      std::vector<Destination>& destination) {
  platform::resize_with_huge_pages(destination, source.size());
  std::ranges::transform(source, destination.begin(),
                         [=](Source value) { return static_cast<Destination>(value - shift); });
}

// Returns `matrix` in PETSc's format. The arrays that need a conversion are in `storage`.
Rows convert_to_petsc_rows(const sparse::Matrix& matrix, RowStorage& storage) {
  const sparse::Shape& shape = matrix.get_shape();
  const bool is_triangle = shape.storage == sparse::Storage::symmetric_triangle;
  return matrix.visit_view([&]<class Index>(const sparse::CompressedView<Index>& lines) -> Rows {
    constexpr std::int64_t kMaxCount = std::numeric_limits<PetscInt>::max() - 2;
    const std::int64_t entry_count = std::ssize(lines.indices) * (is_triangle ? 2 : 1);
    if (std::max(entry_count, shape.row_count) > kMaxCount) {
      base::throw_error(base::ErrorCode::invalid_matrix,
                        "the matrix has {} rows and up to {} entries, but this PETSc build allows "
                        "{} of each. Build against a PETSc with 64-bit indices.",
                        shape.row_count, entry_count, kMaxCount);
    }
    if (is_triangle || shape.layout == sparse::Layout::by_columns) {
      storage = sparse::copy_full_rows<PetscInt>(matrix, true);
      return storage.get_view();
    }
    if constexpr (std::is_same_v<Index, PetscInt>) {
      if (lines.base == 0) return lines;
    }
    copy_with_offset(lines.offsets, lines.base, storage.offsets);
    copy_with_offset(lines.indices, lines.base, storage.indices);
    return {storage.offsets, storage.indices, lines.values};
  });
}

// Returns the array of `storage`, after copying `source` unless that already is the array.
template <class Element>
Element* copy_into_storage(std::span<const Element> source, std::vector<Element>& storage) {
  if (storage.empty()) {
    platform::reserve_with_huge_pages(storage, source.size());
    storage.assign_range(source);
  }
  return storage.data();
}

}  // namespace

CsrMatrix::CsrMatrix(const sparse::Matrix& source, bool may_view) : is_view_(may_view) {
  const Rows rows = convert_to_petsc_rows(source, arrays_);
  const auto row_count = static_cast<PetscInt>(source.get_row_count());
  const double* const values =
      may_view ? rows.values.data() : copy_into_storage(rows.values, arrays_.values);
  // The assembly writes to the offsets, but no PETSc function writes to the other two arrays.
  check_petsc(MatCreateSeqAIJWithArrays(PETSC_COMM_SELF, row_count, row_count,
                                        copy_into_storage(rows.offsets, arrays_.offsets),
                                        may_view ? const_cast<PetscInt*>(rows.indices.data())
                                                 : copy_into_storage(rows.indices, arrays_.indices),
                                        const_cast<double*>(values), mat_.get_address()));
  if (source.has_stored_zeros() ||
      std::ranges::adjacent_find(arrays_.offsets) != arrays_.offsets.end())
    find_zero_rows(values);
}

void CsrMatrix::find_zero_rows(const double* values) {
  zero_rows_.clear();
  for (PetscInt row = 0; row + 1 < std::ssize(arrays_.offsets); ++row) {
    if (std::all_of(values + arrays_.offsets[row], values + arrays_.offsets[row + 1],
                    [](double value) { return value == 0; }))
      zero_rows_.push_back(row);
  }
}

bool CsrMatrix::update_values(const sparse::Matrix& source) {
  if (is_view_) return false;
  RowStorage storage;
  const Rows rows = convert_to_petsc_rows(source, storage);
  if (!std::ranges::equal(rows.offsets, arrays_.offsets) ||
      !std::ranges::equal(rows.indices, arrays_.indices))
    return false;
  set_values(rows.values);
  return true;
}

void CsrMatrix::set_values(std::span<const double> values) {
  find_zero_rows(values.data());
  PetscScalar* array = nullptr;
  check_petsc(MatSeqAIJGetArrayWrite(get_mat(), &array));
  std::ranges::copy(values, array);
  check_petsc(MatSeqAIJRestoreArrayWrite(get_mat(), &array));
  // This invalidates the inverse diagonal that PETSc caches for SOR.
  check_petsc(MatAssemblyBegin(get_mat(), MAT_FINAL_ASSEMBLY));
  check_petsc(MatAssemblyEnd(get_mat(), MAT_FINAL_ASSEMBLY));
}

}  // namespace solver_advisor::petsc
