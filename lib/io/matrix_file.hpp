#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/petsc_binary.hpp"
#include "io/petsc_triangle.hpp"
#include "sparse/matrix.hpp"

namespace solver_advisor::io {

// Reads a Matrix Market, Harwell-Boeing, Rutherford-Boeing or PETSc binary file, optionally
// gzipped, and detects the format from the contents. Returns full, 0-based CSR storage with 32-bit
// indices. Throws for a PETSc file that may be SBAIJ, unless `petsc_triangle` or its info file
// resolves the ambiguity.
[[nodiscard]] sparse::Matrix read_matrix(const std::filesystem::path& path,
                                         PetscTriangle petsc_triangle = PetscTriangle::unspecified);
// Returns a PETSc matrix as it is stored, even if it may be SBAIJ.
[[nodiscard]] sparse::Matrix parse_matrix(std::string_view contents);
// Returns the decompressed bytes of a matrix file. Throws if its header has an unsupported format,
// or declares a size that exceeds the limits.
[[nodiscard]] std::string read_matrix_contents(const std::filesystem::path& path);

// Reads the first vector of a PETSc binary file, a matrix file of one column or one row, or text
// with one value on each line.
[[nodiscard]] std::vector<double> read_vector(const std::filesystem::path& path);
[[nodiscard]] std::vector<double> parse_vector(std::string_view contents);

[[nodiscard]] std::string to_matrix_market(std::span<const double> vector);

}  // namespace solver_advisor::io
