#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sparse/matrix.hpp"

namespace solver_advisor::io {

[[nodiscard]] bool is_petsc_binary(std::string_view contents);
// Parses the first matrix among the file's objects.
[[nodiscard]] sparse::Matrix parse_petsc_binary(std::string_view contents);
// Returns the vectors that precede the first corrupt object or object of an unknown class.
[[nodiscard]] std::vector<std::vector<double>> parse_petsc_vectors(std::string_view contents);
// Returns the first vector, if any. Throws if it is truncated or not finite.
[[nodiscard]] std::optional<std::vector<double>> find_petsc_vector(std::string_view contents);
// Returns the first index set, if any. Throws if it is truncated.
[[nodiscard]] std::optional<std::vector<std::int64_t>> find_petsc_index_set(
    std::string_view contents);
// Returns the matrix that `matrix_index` other matrices precede, if any. Throws if it is corrupt.
[[nodiscard]] std::optional<sparse::Matrix> find_petsc_matrix(std::string_view contents,
                                                              int matrix_index);
// Throws if the header in `prefix` declares a dense matrix, or a size that exceeds the limits.
void check_petsc_binary_size(std::string_view prefix);

// `matrix` must support get_csr_view().
[[nodiscard]] std::string to_petsc_binary(const sparse::Matrix& matrix);
void append_petsc_vector(std::span<const double> vector, std::string& bytes);
void append_petsc_index_set(std::span<const std::int64_t> indices, std::string& bytes);

}  // namespace solver_advisor::io
