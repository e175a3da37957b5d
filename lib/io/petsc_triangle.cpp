#include "io/petsc_triangle.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "io/files.hpp"
#include "io/line_reader.hpp"
#include "io/petsc_binary.hpp"
#include "sparse/triplets.hpp"

namespace solver_advisor::io {
namespace {

using base::ErrorCode;
using base::throw_error;
using CsrView = sparse::CompressedView<std::int32_t>;

// The key is stored in a comment, because PETSc applies the options of an info file globally.
constexpr std::string_view kInfoKey = "petsc-triangle";

// Returns whether the pattern consists of full blocks, with none below the block diagonal.
bool is_upper_block_pattern(const CsrView& rows, int block_size) {
  if (rows.get_line_count() % block_size != 0) return false;
  for (std::int64_t first_row = 0; first_row < rows.get_line_count(); first_row += block_size) {
    const std::span<const std::int32_t> columns = rows.get_line_indices(first_row);
    if (columns.size() % block_size != 0) return false;
    for (std::size_t index = 0; index < columns.size(); index += block_size) {
      if (columns[index] < first_row || columns[index] % block_size != 0 ||
          columns[index + block_size - 1] != columns[index] + block_size - 1)
        return false;
    }
    for (int offset = 1; offset < block_size; ++offset) {
      if (!std::ranges::equal(rows.get_line_indices(first_row + offset), columns)) return false;
    }
  }
  return true;
}

// Returns whether the values are consistent with a symmetric matrix that differs from the stored
// one. Below the diagonal, an SBAIJ block holds the transposed values, or zeros if the program set
// only the upper triangle.
bool has_omitted_transposed_entries(const CsrView& rows, int block_size) {
  constexpr double kSymmetryTolerance = 1e-6;
  bool has_omitted_entry = false;
  for (std::int64_t row = 0; row < rows.get_line_count(); ++row) {
    const std::int64_t row_in_block = row % block_size;
    for (std::int64_t entry = rows.begin(row); entry < rows.end(row); ++entry) {
      const std::int64_t column = rows.get_index(entry);
      if (column <= row) continue;
      const bool is_in_diagonal_block = column < row - row_in_block + block_size;
      const double upper = rows.values[entry];
      const double lower =
          is_in_diagonal_block ? rows.values[rows.begin(column) + row_in_block] : 0;
      if (lower == 0) {
        has_omitted_entry |= upper != 0;
        continue;
      }
      const double diagonal = rows.values[rows.begin(row) + row_in_block];
      const double column_diagonal = rows.values[rows.begin(column) + column % block_size];
      const double scale =
          std::max({std::abs(upper), std::abs(diagonal), std::abs(column_diagonal)});
      if (std::abs(upper - lower) > kSymmetryTolerance * scale) return false;
    }
  }
  return has_omitted_entry;
}

sparse::Matrix mirror_upper_triangle(const sparse::Matrix& stored) {
  std::vector<sparse::Triplet> triplets;
  triplets.reserve(2 * stored.get_csr_view().values.size());
  sparse::for_each_entry(stored, [&](std::int32_t row, std::int32_t column, double value) {
    if (column >= row) triplets.push_back({row, column, value});
    if (column > row) triplets.push_back({column, row, value});
  });
  return sparse::assemble_matrix(stored.get_row_count(), stored.get_row_count(), triplets);
}

// As with PETSc's options, the last declaration overrides earlier ones.
PetscTriangle read_declared_triangle(const std::filesystem::path& info_path) {
  PetscTriangle triangle = PetscTriangle::unspecified;
  if (std::error_code error; !std::filesystem::exists(info_path, error)) return triangle;
  base::run_with_error_prefix(info_path.string(), [&] {
    const std::string text = base::to_lower_case(read_file(info_path));
    LineReader lines(text);
    while (const auto line = lines.read_line()) {
      const std::vector<std::string> tokens = base::split_string(*line, " \t#:=");
      if (tokens.size() > 1 && tokens[0] == kInfoKey) triangle = parse_petsc_triangle(tokens[1]);
    }
  });
  return triangle;
}

}  // namespace

PetscTriangle parse_petsc_triangle(std::string_view name) {
  if (name == "symmetric") return PetscTriangle::symmetric;
  if (name == "triangular") return PetscTriangle::triangular;
  throw_error(ErrorCode::invalid_argument, "{} is '{}', but must be symmetric or triangular.",
              kInfoKey, base::make_excerpt(name));
}

std::filesystem::path get_info_path(const std::filesystem::path& matrix_path) {
  std::filesystem::path path = matrix_path;
  if (path.extension() == ".gz") path.replace_extension();
  return path += ".info";
}

std::optional<int> find_sbaij_block_size(const sparse::Matrix& stored) {
  if (stored.get_row_count() != stored.get_shape().column_count) return std::nullopt;
  const CsrView& rows = stored.get_csr_view();
  // Diagonal blocks are stored in full, so the lower bandwidth is block_size - 1.
  int block_size = 1;
  for (std::int64_t row = 0; row < rows.get_line_count(); ++row) {
    if (rows.begin(row) < rows.end(row))
      block_size =
          std::max(block_size, static_cast<int>(row - rows.get_index(rows.begin(row)) + 1));
  }
  if (is_upper_block_pattern(rows, block_size) && has_omitted_transposed_entries(rows, block_size))
    return block_size;
  return std::nullopt;
}

sparse::Matrix resolve_petsc_triangle(const sparse::Matrix& stored,
                                      const std::filesystem::path& path, PetscTriangle triangle) {
  const std::optional<int> block_size = find_sbaij_block_size(stored);
  if (!block_size) return stored;
  if (triangle == PetscTriangle::unspecified)
    triangle = read_declared_triangle(get_info_path(path));
  if (triangle == PetscTriangle::unspecified) {
    throw_error(
        ErrorCode::invalid_file,
        "the file holds only an upper triangle (block size {0}), so the matrix is ambiguous: "
        "PETSc writes a symmetric SBAIJ matrix and a triangular AIJ matrix alike. Pass --{1} "
        "symmetric or --{1} triangular, or add the line '# {1} symmetric' or '# {1} triangular' "
        "to {2}.",
        *block_size, kInfoKey, get_info_path(path).string());
  }
  return triangle == PetscTriangle::symmetric ? mirror_upper_triangle(stored) : stored;
}

void write_petsc_matrix(const std::filesystem::path& path, const sparse::Matrix& matrix) {
  write_file(path, to_petsc_binary(matrix));
  if (find_sbaij_block_size(matrix))
    write_file(get_info_path(path), base::format("# {} triangular\n", kInfoKey));
}

}  // namespace solver_advisor::io
