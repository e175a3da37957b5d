#pragma once

#include <cstdint>
#include <vector>

#include "multigrid/stencil_matrix.hpp"

namespace solver_advisor::multigrid {

// Solves the coarsest level by banded LU in double precision. It does not pivot; the unknown of a
// vanishing pivot is set to zero, which solves a consistent singular system.
class BandedSolver {
 public:
  // The whole grid must be on this rank.
  explicit BandedSolver(const StencilMatrix& matrix);

  // Returns the number of multiplications of the factorisation.
  [[nodiscard]] static double count_operations(const Grid& grid, int block_size);
  void solve_system(const GridArray& b, GridArray& x);

 private:
  [[nodiscard]] double* get_diagonal(std::int64_t row) {
    return &band_[row * (2 * bandwidth_ + 1) + bandwidth_];
  }
  void copy_matrix(const StencilMatrix& matrix);
  void factor_matrix();

  Point shape_;
  int block_size_;
  std::int64_t row_count_;
  std::int64_t bandwidth_;
  // The rows of L and U, with the inverse pivots on the diagonal.
  std::vector<double> band_;
  // It has `bandwidth_` zeros at both ends.
  std::vector<double> solution_;
};

}  // namespace solver_advisor::multigrid
