#pragma once

#include <span>
#include <string>
#include <vector>

#include "sparse/matrix.hpp"

namespace solver_advisor::features {

struct Diagnosis {
  // A stable identifier, such as "saddle_point". docs/diagnoses.md lists the kinds.
  std::string kind;
  std::string finding;
  std::string remedy;
};

// Returns the properties of `matrix` that are known to make solvers fail, with probable input
// errors first. Throws if the matrix is not square, or has an empty row or column.
[[nodiscard]] std::vector<Diagnosis> diagnose_matrix(const sparse::Matrix& matrix);

// Returns an error message if A's columns sum to zero and b is too far from A's range to reach
// `rtol`; otherwise returns "".
[[nodiscard]] std::string explain_inconsistency(const sparse::Matrix& matrix,
                                                std::span<const double> b, double rtol);

}  // namespace solver_advisor::features
