#pragma once

#include <string>

#include "io/petsc_triangle.hpp"
#include "sparse/linear_system.hpp"

namespace solver_advisor::collect {

enum class RhsSource { rhs_file, matrix_file, generated };

struct SystemInput {
  sparse::LinearSystem system;
  RhsSource rhs_source;
};

// Reads b from `rhs_path` if that is not empty, and otherwise from the matrix file. If that file
// has no vector, generates a consistent right-hand side.
[[nodiscard]] SystemInput read_system_input(const std::string& matrix_path,
                                            const std::string& rhs_path,
                                            io::PetscTriangle petsc_triangle);

}  // namespace solver_advisor::collect
