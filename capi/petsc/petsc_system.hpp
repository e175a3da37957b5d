#pragma once

#include <petscdm.h>
#include <petscksp.h>
#include <solver_advisor/config.h>

#include <span>
#include <string>
#include <vector>

#include "petsc/handle.hpp"
#include "sparse/linear_system.hpp"

namespace solver_advisor::worker {

using petsc::check_petsc;
using petsc::PetscException;
using petsc::PetscHandle;

// Initialises PETSc with an error handler that records messages instead of printing them.
void initialise_petsc();

// An AIJ copy of a CSR matrix, with a solution and a right-hand side. Each timing needs a new copy,
// because PETSc caches diagonals and flags on a Mat.
class PetscSystem {
 public:
  // If `rows` has no values, all entries are 1.
  PetscSystem(const sparse::CompressedView<std::int32_t>& rows, std::int64_t column_count);
  explicit PetscSystem(const sparse::CompressedView<std::int32_t>& rows)
      : PetscSystem(rows, rows.get_line_count()) {}
  // Distributes the matrix: rank r owns the rows from row_starts[r] to before row_starts[r + 1].
  PetscSystem(const sparse::CompressedView<std::int32_t>& rows,
              std::span<const std::int32_t> row_starts);

  [[nodiscard]] Mat get_matrix() const { return matrix_.get(); }
  [[nodiscard]] Vec get_x() const { return x_.get(); }
  [[nodiscard]] Vec get_b() const { return b_.get(); }
  // These arrays have the global length; each rank's vectors wrap only the local rows.
  [[nodiscard]] std::span<double> get_x_values() { return x_values_; }
  [[nodiscard]] std::span<double> get_b_values() { return b_values_; }

  // Attaches the null space to `operator_matrix`, which may be get_matrix(), and everything else to
  // the matrix and the DM of get_dm().
  void attach_context(const sparse::SystemAttachments& attachments, Mat operator_matrix);
  // Returns a DMSHELL with the fields and coordinates of the attachments, or null if they have
  // neither.
  [[nodiscard]] DM get_dm() const { return dm_.get(); }

  // Replaces the values of a sequential system, whose pattern stays the same.
  void set_values(std::span<const double> values, std::span<const double> b);

  // Returns the minimum over three rounds of the median MatMult() time. Overwrites x and b.
  [[nodiscard]] double measure_matmult_seconds(const std::string& matrix_type = MATSEQAIJ) const;

 private:
  void create_sequential_system(const sparse::CompressedView<std::int32_t>& rows);
  void set_fields(std::span<const std::int32_t> row_fields);
  void set_coordinates(std::span<const double> coordinates, PetscInt dimension);
  void store_discretisation(const sparse::Discretisation& discretisation);
  static PetscErrorCode create_field_decomposition(DM dm, PetscInt* field_count, char*** names,
                                                   IS** fields, DM** field_dms);

  std::vector<PetscInt> offsets_;
  std::vector<PetscInt> indices_;
  std::vector<double> values_;
  std::vector<double> x_values_;
  std::vector<double> b_values_;
  PetscHandle<Mat, MatDestroy> matrix_;
  PetscHandle<Vec, VecDestroy> x_;
  PetscHandle<Vec, VecDestroy> b_;
  // The local rows of each field.
  std::vector<std::vector<PetscInt>> field_rows_;
  PetscHandle<DM, DMDestroy> dm_;
  solver_advisor_problem_context stored_context_{};
};

}  // namespace solver_advisor::worker
