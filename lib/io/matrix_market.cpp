#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <string>

#include "base/format.hpp"
#include "base/text.hpp"
#include "io/formats.hpp"
#include "io/matrix_file.hpp"

namespace solver_advisor::io {
namespace {

struct Banner {
  // A vector has no column count and no column indices.
  bool is_vector = false;
  bool is_dense = false;
  bool has_values = true;
  Symmetry symmetry = Symmetry::general;
};

// The whitespace-separated fields of one line. A valid line has at most three.
struct Fields {
  std::array<std::string_view, 4> text;
  std::size_t count = 0;
};

bool is_blank(char character) { return character == ' ' || character == '\t'; }

Fields split_fields(std::string_view line) {
  Fields fields;
  const char* cursor = line.data();
  const char* const end = cursor + line.size();
  while (fields.count < fields.text.size()) {
    while (cursor != end && is_blank(*cursor)) ++cursor;
    if (cursor == end || *cursor == '%') break;
    const char* const start = cursor;
    while (cursor != end && !is_blank(*cursor)) ++cursor;
    fields.text[fields.count++] = {start, cursor};
  }
  return fields;
}

// Returns no fields at the end of the file.
Fields read_data_line(LineReader& lines) {
  while (const auto line = lines.read_line()) {
    const Fields fields = split_fields(*line);
    if (fields.count > 0) return fields;
  }
  return {};
}

// Returns the tokens after "%%MatrixMarket", which may follow blank lines and comments.
std::optional<std::vector<std::string>> find_banner(LineReader& lines) {
  while (const auto line = lines.read_line()) {
    if (split_fields(*line).count > 0) break;
    std::vector<std::string> tokens = base::split_string(base::to_lower_case(*line), " \t%");
    if (!tokens.empty() && tokens.front() == "matrixmarket") {
      tokens.erase(tokens.begin());
      return tokens;
    }
  }
  return std::nullopt;
}

Banner read_banner(LineReader& lines) {
  const std::vector<std::string> tokens = find_banner(lines).value_or(std::vector<std::string>{});
  const auto get_keyword = [&](std::size_t position, std::string_view allowed) {
    const std::vector<std::string> options = base::split_string(allowed, ", ");
    std::string token = position < tokens.size() ? tokens[position] : "";
    if (!std::ranges::contains(options, token)) {
      lines.throw_error("word {} of the banner is '{}', but must be one of: {}.", position + 2,
                        base::make_excerpt(token), allowed);
    }
    return token;
  };
  Banner banner;
  banner.is_vector = get_keyword(0, "matrix, vector") == "vector";
  banner.is_dense = get_keyword(1, "coordinate, array") == "array";
  const std::string field =
      get_keyword(2, banner.is_dense ? "real, double, integer, complex"
                                     : "real, double, integer, complex, pattern");
  if (field == "complex") lines.throw_error("{}", kComplexValuesMessage);
  banner.has_values = field != "pattern";
  const std::string symmetry = get_keyword(3, "general, symmetric, skew-symmetric, hermitian");
  if (symmetry != "general") {
    banner.symmetry = symmetry == "skew-symmetric" ? Symmetry::skew : Symmetry::symmetric;
  }
  return banner;
}

std::int64_t parse_count(std::string_view text, const LineReader& lines) {
  if (const auto count = base::parse_number<std::int64_t>(text)) return *count;
  // MATLAB's `save -ascii` and NumPy's `savetxt` write indices as 1.0000e+00.
  const auto real = base::parse_number<double>(text);
  if (!real || !(*real >= 0 && *real < 1e15) ||
      static_cast<double>(static_cast<std::int64_t>(*real)) != *real) {
    lines.throw_error("'{}' is not an integer. Separate the fields with spaces.",
                      base::make_excerpt(text));
  }
  return static_cast<std::int64_t>(*real);
}

// Inserts the column count that the size line of a vector omits.
Fields read_size_line(LineReader& lines, const Banner& banner) {
  Fields size = read_data_line(lines);
  if (banner.is_vector && size.count == (banner.is_dense ? 1 : 2))
    size = {{size.text[0], "1", size.text[1]}, size.count + 1};
  return size;
}

class EntryReader {
 public:
  EntryReader(LineReader& lines, std::int64_t declared_count)
      : lines_(lines), declared_count_(declared_count) {}

  // Implements the fast path for "ROW COLUMN VALUE", without tokenising the line. Returns false,
  // and consumes nothing, for any other line.
  bool try_read_coordinate_line(EntryList& entries) {
    const std::string_view text = lines_.get_remaining_text();
    const char* cursor = text.data();
    const char* const end = cursor + text.size();
    const auto parse_field = [&](auto& number) {
      while (cursor != end && is_blank(*cursor)) ++cursor;
      const auto [parsed_end, error] = std::from_chars(cursor, end, number);
      cursor = parsed_end;
      return error == std::errc{} && cursor != end;
    };
    std::uint32_t row = 0;
    std::uint32_t column = 0;
    double value = 0;
    if (!parse_field(row) || !is_blank(*cursor) || !parse_field(column) || !is_blank(*cursor) ||
        !parse_field(value) || !std::isfinite(value))
      return false;
    if (*cursor == '\r' && cursor + 1 != end) ++cursor;
    if (*cursor != '\n') return false;
    lines_.skip_line(cursor + 1 - text.data());
    entries.add_entry(row, column, value);
    ++read_count_;
    return true;
  }

  Fields read_fields(std::size_t field_count, std::string_view description) {
    const Fields fields = read_data_line(lines_);
    if (fields.count == 0) {
      lines_.throw_error("the file ends after {} of {} entries. {}", read_count_, declared_count_,
                         kTruncationRemedy);
    }
    if (fields.count != field_count) {
      lines_.throw_error(
          "expected {}, separated by spaces. Correct the line, or the banner if it is wrong.",
          description);
    }
    ++read_count_;
    return fields;
  }

  void expect_end() {
    if (read_data_line(lines_).count > 0) {
      lines_.throw_error("there are more entries than the {} declared. Correct the size line.",
                         declared_count_);
    }
  }

 private:
  LineReader& lines_;
  std::int64_t declared_count_;
  std::int64_t read_count_ = 0;
};

sparse::Matrix read_coordinates(LineReader& lines, const Banner& banner, std::int64_t row_count,
                                std::int64_t column_count, std::int64_t entry_count) {
  EntryList entries(row_count, column_count, entry_count, banner.symmetry, lines);
  EntryReader reader(lines, entry_count);
  for (std::int64_t entry = 0; entry < entry_count; ++entry) {
    if (banner.is_vector) {
      const Fields fields = reader.read_fields(2, "an index and a value");
      entries.add_entry(parse_count(fields.text[0], lines), 1, parse_value(fields.text[1], lines));
      continue;
    }
    if (banner.has_values && reader.try_read_coordinate_line(entries)) continue;
    const Fields fields = banner.has_values ? reader.read_fields(3, "a row, a column and a value")
                                            : reader.read_fields(2, "a row and a column");
    entries.add_entry(parse_count(fields.text[0], lines), parse_count(fields.text[1], lines),
                      banner.has_values ? parse_value(fields.text[2], lines) : 1.0);
  }
  reader.expect_end();
  return entries.assemble_matrix();
}

std::int64_t count_dense_entries(std::int64_t row_count, std::int64_t column_count,
                                 Symmetry symmetry) {
  // The clamp prevents overflow in the multiplications below.
  check_declared_size(row_count, column_count,
                      std::clamp<std::int64_t>(std::max(row_count, column_count), 0, INT32_MAX));
  const std::int64_t triangle_order = row_count - (symmetry == Symmetry::skew ? 1 : 0);
  return symmetry == Symmetry::general ? row_count * column_count
                                       : triangle_order * (triangle_order + 1) / 2;
}

sparse::Matrix read_array(LineReader& lines, Symmetry symmetry, std::int64_t row_count,
                          std::int64_t column_count) {
  const std::int64_t diagonal_offset = symmetry == Symmetry::skew ? 1 : 0;
  const std::int64_t entry_count = count_dense_entries(row_count, column_count, symmetry);
  EntryList entries(row_count, column_count, entry_count, symmetry, lines);
  EntryReader reader(lines, entry_count);
  for (std::int64_t column = 1; column <= column_count; ++column) {
    for (std::int64_t row = symmetry == Symmetry::general ? 1 : column + diagonal_offset;
         row <= row_count; ++row) {
      const double value = parse_value(reader.read_fields(1, "one value per line").text[0], lines);
      if (value != 0) entries.add_entry(row, column, value);
    }
  }
  reader.expect_end();
  return entries.assemble_matrix();
}

}  // namespace

bool is_matrix_market(std::string_view contents) {
  LineReader lines(contents);
  return find_banner(lines).has_value();
}

void check_matrix_market_size(std::string_view prefix) {
  LineReader lines(prefix);
  const Banner banner = read_banner(lines);
  const Fields size = read_size_line(lines, banner);
  if (size.count < (banner.is_dense ? 2 : 3) || lines.get_remaining_bytes() == 0) return;
  const std::int64_t row_count = parse_count(size.text[0], lines);
  const std::int64_t column_count = parse_count(size.text[1], lines);
  check_declared_size(row_count, column_count,
                      banner.is_dense
                          ? count_dense_entries(row_count, column_count, banner.symmetry)
                          : parse_count(size.text[2], lines));
}

sparse::Matrix parse_matrix_market(std::string_view contents) {
  LineReader lines(contents);
  const Banner banner = read_banner(lines);
  const Fields size = read_size_line(lines, banner);
  if (size.count != (banner.is_dense ? 2 : 3)) {
    lines.throw_error("expected the size line: the numbers of {}, separated by spaces.",
                      banner.is_dense ? "rows and columns" : "rows, columns and entries");
  }
  const std::int64_t row_count = parse_count(size.text[0], lines);
  const std::int64_t column_count = parse_count(size.text[1], lines);
  return banner.is_dense ? read_array(lines, banner.symmetry, row_count, column_count)
                         : read_coordinates(lines, banner, row_count, column_count,
                                            parse_count(size.text[2], lines));
}

std::string to_matrix_market(std::span<const double> vector) {
  std::string text =
      base::format("%%MatrixMarket matrix array real general\n{} 1\n", vector.size());
  for (const double value : vector) text += base::format("{}\n", value);
  return text;
}

}  // namespace solver_advisor::io
