#pragma once

#include <petscmat.h>

#include <map>
#include <string>

namespace solver_advisor::bench {

// Computes the Basic features through PETSc's API, as a baseline.
[[nodiscard]] std::map<std::string, double> compute_basic_features_with_petsc(Mat matrix);

}  // namespace solver_advisor::bench
