#pragma once

#include <vector>

#include "spmv/pattern.hpp"

namespace solver_advisor::spmv {

// Implements the standard CSR SpMV (Algorithm 1 of Barreda et al., 2020), as PETSc does without
// inodes. It is a timing reference, so it must not be optimised.
struct ReferenceSpmv {
  explicit ReferenceSpmv(Pattern matrix_pattern)
      : pattern(std::move(matrix_pattern)),
        values(pattern.indices.size(), 1.0),
        x(pattern.column_count, 1.0),
        y(pattern.get_row_count()) {}

  void multiply_vector();

  Pattern pattern;
  std::vector<double> values;
  std::vector<double> x;
  std::vector<double> y;
};

}  // namespace solver_advisor::spmv
