#pragma once

#include <petscmat.h>

#include "petsc/handle.hpp"
#include "sparse/matrix.hpp"

namespace solver_advisor::petsc {

// A MATSEQAIJ with the arrays that it is built on.
class CsrMatrix {
 public:
  // With `may_view`, the indices and values of `source` are not copied if PETSc can use them.
  CsrMatrix(const sparse::Matrix& source, bool may_view);

  [[nodiscard]] Mat get_mat() const { return mat_.get(); }
  // Copies the values of `source`. Returns false if its pattern differs or this matrix is a view.
  [[nodiscard]] bool update_values(const sparse::Matrix& source);
  // Requires a matrix that is not a view.
  void set_values(std::span<const double> values);
  // Returns the rows that have no nonzero.
  [[nodiscard]] const std::vector<PetscInt>& get_zero_rows() const { return zero_rows_; }
  // Gives up the Mat, which cannot be destroyed after PetscFinalize().
  void abandon_mat() { mat_.release(); }

 private:
  void find_zero_rows(const double* values);

  sparse::CompressedStorage<PetscInt> arrays_;
  std::vector<PetscInt> zero_rows_;
  bool is_view_ = false;
  PetscHandle<Mat, MatDestroy> mat_;
};

}  // namespace solver_advisor::petsc
