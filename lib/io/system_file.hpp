#pragma once

#include <filesystem>
#include <string>

#include "io/petsc_triangle.hpp"
#include "sparse/linear_system.hpp"

// A captured system is a matrix followed by further objects, in PETSc's binary format.
// docs/formats.md lists them.
namespace solver_advisor::io {

struct SystemReadOptions {
  PetscTriangle petsc_triangle = PetscTriangle::unspecified;
  // Whether to use the first vector of any PETSc binary file as b, with a zero initial guess.
  bool read_stored_rhs = false;
};

// Reads a captured system or a matrix file. A matrix file gives a system without a right-hand side,
// unless `options.read_stored_rhs` is set and the file has a PETSc vector.
[[nodiscard]] sparse::LinearSystem read_system(const std::filesystem::path& path,
                                               const SystemReadOptions& options = {});
[[nodiscard]] sparse::LinearSystem parse_system(std::string_view contents);
[[nodiscard]] std::string to_petsc_binary(const sparse::LinearSystem& system);

}  // namespace solver_advisor::io
