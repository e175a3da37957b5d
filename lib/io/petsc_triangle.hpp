#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "sparse/matrix.hpp"

// MatView() writes an SBAIJ matrix as its upper block triangle, under the header of an AIJ matrix,
// so a binary file does not show whether it holds a symmetric matrix or a triangular one.
namespace solver_advisor::io {

enum class PetscTriangle { unspecified, symmetric, triangular };

// Accepts "symmetric" and "triangular".
[[nodiscard]] PetscTriangle parse_petsc_triangle(std::string_view name);

// Returns the path of the .info file, in which PETSc stores the options of a binary file.
[[nodiscard]] std::filesystem::path get_info_path(const std::filesystem::path& matrix_path);

// Returns the block size of an SBAIJ matrix that MatView() would write as `stored`, or nullopt if
// there is no such matrix or it equals `stored`.
[[nodiscard]] std::optional<int> find_sbaij_block_size(const sparse::Matrix& stored);

// Returns `stored`, or the symmetric matrix with its upper triangle. Throws if both are possible,
// and neither `triangle` nor the info file of `path` selects one.
[[nodiscard]] sparse::Matrix resolve_petsc_triangle(const sparse::Matrix& stored,
                                                    const std::filesystem::path& path,
                                                    PetscTriangle triangle);

// Writes PETSc binary, and an info file if the matrix could be mistaken for SBAIJ.
void write_petsc_matrix(const std::filesystem::path& path, const sparse::Matrix& matrix);

}  // namespace solver_advisor::io
