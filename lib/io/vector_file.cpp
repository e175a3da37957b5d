#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "io/files.hpp"
#include "io/formats.hpp"
#include "io/matrix_file.hpp"
#include "io/unsupported_formats.hpp"

namespace solver_advisor::io {
namespace {

using base::ErrorCode;
using base::throw_error;

std::vector<double> parse_plain_column(std::string_view contents) {
  LineReader lines(contents);
  std::vector<double> values;
  while (const auto line = lines.read_line()) {
    const std::string_view text = base::trim_whitespace(line->substr(0, line->find('#')));
    // A spreadsheet may quote cells, and pads rows with separators.
    const std::vector<std::string> fields = base::split_string(text, " \t,;\"");
    if (text.starts_with('%') || fields.empty()) continue;
    if (fields.size() > 1) {
      lines.throw_error(
          "expected one value on each line, but '{}' has {} fields. {}", base::make_excerpt(text),
          fields.size(),
          text.contains(',')
              ? "A comma may be a decimal mark or a separator: write one column, with "
                "decimal points."
              : "Remove headers and other columns.");
    }
    if (text.starts_with(',')) {
      lines.throw_error("'{}' starts with a comma. Write one column, with decimal points.",
                        base::make_excerpt(text));
    }
    values.push_back(parse_value(fields.front(), lines));
  }
  if (values.empty()) throw_error(ErrorCode::invalid_file, "the file holds no values.");
  return values;
}

std::vector<double> flatten_matrix(const sparse::Matrix& matrix) {
  if (matrix.get_row_count() != 1 && matrix.get_shape().column_count != 1) {
    throw_error(ErrorCode::invalid_file,
                "a vector has one column or one row, but this matrix is {} x {}.",
                matrix.get_row_count(), matrix.get_shape().column_count);
  }
  std::vector<double> values(matrix.get_row_count() * matrix.get_shape().column_count);
  sparse::for_each_entry(matrix, [&](std::int64_t row, std::int64_t column, double value) {
    values[row + column] = value;
  });
  return values;
}

}  // namespace

std::vector<double> parse_vector(std::string_view contents) {
  if (is_petsc_binary(contents)) {
    if (auto values = find_petsc_vector(contents)) return *std::move(values);
  } else if (!is_matrix_market(contents) && !is_harwell_boeing(contents)) {
    return parse_plain_column(contents);
  }
  return flatten_matrix(parse_matrix(contents));
}

std::vector<double> read_vector(const std::filesystem::path& path) {
  return base::run_with_error_prefix(path.string(), [&] {
    const std::string contents = read_file(path, [&](std::string_view prefix) {
      reject_unsupported_format(prefix, path);
      if (is_matrix_market(prefix)) check_matrix_market_size(prefix);
    });
    reject_unsupported_format(contents, path);
    return parse_vector(contents);
  });
}

}  // namespace solver_advisor::io
