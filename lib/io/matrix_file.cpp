#include "io/matrix_file.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "io/files.hpp"
#include "io/formats.hpp"
#include "io/unsupported_formats.hpp"

namespace solver_advisor::io {

using base::ErrorCode;
using base::throw_error;

sparse::Matrix parse_matrix(std::string_view contents) {
  if (is_petsc_binary(contents)) return parse_petsc_binary(contents);
  if (is_matrix_market(contents)) return parse_matrix_market(contents);
  if (is_harwell_boeing(contents)) return parse_harwell_boeing(contents);
  if (base::trim_whitespace(contents).empty())
    throw_error(ErrorCode::invalid_file, "the file is empty.");
  throw_error(
      ErrorCode::invalid_file,
      "line 1: no Matrix Market banner, and not a Harwell-Boeing, Rutherford-Boeing or PETSc "
      "binary matrix either. The banner declares whether one triangle or the full matrix is "
      "stored: for a full matrix, start the file with '%%MatrixMarket matrix coordinate real "
      "general'.");
}

std::string read_matrix_contents(const std::filesystem::path& path) {
  std::string contents = read_file(path, [&](std::string_view prefix) {
    reject_unsupported_format(prefix, path);
    if (is_petsc_binary(prefix)) {
      check_petsc_binary_size(prefix);
    } else if (is_matrix_market(prefix)) {
      check_matrix_market_size(prefix);
    } else if (is_harwell_boeing(prefix)) {
      check_harwell_boeing_size(prefix);
    } else {
      // parse_matrix() throws the error for an unrecognised format.
      static_cast<void>(parse_matrix(prefix));
    }
  });
  reject_unsupported_format(contents, path);
  return contents;
}

sparse::Matrix read_matrix(const std::filesystem::path& path, PetscTriangle petsc_triangle) {
  return base::run_with_error_prefix(path.string(), [&] {
    const std::string contents = read_matrix_contents(path);
    const sparse::Matrix stored = parse_matrix(contents);
    return is_petsc_binary(contents) && !is_captured_system(contents)
               ? resolve_petsc_triangle(stored, path, petsc_triangle)
               : stored;
  });
}

}  // namespace solver_advisor::io
