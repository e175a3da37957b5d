#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <vector>

#include "sparse/matrix.hpp"

// Encodes PETSc's binary format independently of lib/io.
namespace solver_advisor::test {

struct PetscEncoder {
  int index_width = 4;
  // The width is 4 for single precision, 8 for double precision and 16 for complex doubles.
  int value_width = 8;

  [[nodiscard]] static std::string encode_word(std::uint64_t word, int width) {
    std::string bytes;
    for (int shift = 8 * (width - 1); shift >= 0; shift -= 8)
      bytes += static_cast<char>(word >> shift);
    return bytes;
  }

  [[nodiscard]] std::string encode_object(const std::vector<std::int64_t>& integers,
                                          std::span<const double> values = {}) const {
    std::string bytes;
    for (const std::int64_t integer : integers) bytes += encode_word(integer, index_width);
    for (const double value : values) {
      bytes += value_width == 4
                   ? encode_word(std::bit_cast<std::uint32_t>(static_cast<float>(value)), 4)
                   : encode_word(std::bit_cast<std::uint64_t>(value), 8) +
                         std::string(value_width - 8, '\0');
    }
    return bytes;
  }

  [[nodiscard]] std::string encode_vector(const std::vector<double>& values) const {
    return encode_object({1211214, std::ssize(values)}, values);
  }

  [[nodiscard]] std::string encode_matrix(const sparse::Matrix& matrix) const {
    const auto& rows = matrix.get_csr_view();
    std::vector<std::int64_t> integers{1211216, matrix.get_row_count(),
                                       matrix.get_shape().column_count, std::ssize(rows.values)};
    for (std::int64_t row = 0; row < rows.get_line_count(); ++row)
      integers.push_back(rows.end(row) - rows.begin(row));
    integers.insert(integers.end(), rows.indices.begin(), rows.indices.end());
    return encode_object(integers, rows.values);
  }
};

}  // namespace solver_advisor::test
