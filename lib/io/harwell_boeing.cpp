#include <array>
#include <cmath>
#include <regex>
#include <string>
#include <utility>

#include "base/text.hpp"
#include "io/formats.hpp"

// The Rutherford-Boeing format has the same layout, without right-hand sides.
namespace solver_advisor::io {
namespace {

// A Fortran edit descriptor such as (16I5) or (1P,4D20.12).
struct FieldFormat {
  std::size_t fields_per_line = 1;
  std::size_t width = 0;
  int decimal_count = 0;
  int scale = 0;
};

std::optional<std::string_view> read_nonblank_line(LineReader& reader) {
  while (const auto line = reader.read_line()) {
    if (!base::trim_whitespace(*line).empty()) return line;
  }
  return std::nullopt;
}

struct Header {
  std::vector<std::string> line_counts;
  std::string type;
  std::vector<std::string> sizes;
};

// The line with the type code is the third, not counting blank lines; the title may be blank.
std::optional<Header> read_header(LineReader& reader) {
  std::string_view previous_line;
  for (int line_index = 0; line_index < 3; ++line_index) {
    const std::string_view line = read_nonblank_line(reader).value_or("");
    const std::string type = base::to_lower_case(base::trim_whitespace(line).substr(0, 3));
    const auto has_code_letter = [&](std::size_t position, std::string_view letters) {
      return position < type.size() && letters.contains(type[position]);
    };
    if (line_index > 0 && has_code_letter(0, "rcpiq") && has_code_letter(1, "suhzr") &&
        has_code_letter(2, "ae")) {
      return Header{base::split_string(previous_line), type,
                    base::split_string(base::trim_whitespace(line).substr(3))};
    }
    previous_line = line;
  }
  return std::nullopt;
}

std::array<std::int64_t, 3> parse_sizes(const Header& header, const LineReader& reader) {
  const auto parse_size = [&](std::size_t position) {
    const auto number = base::parse_number<std::int64_t>(
        position < header.sizes.size() ? header.sizes[position] : "");
    if (!number)
      reader.throw_error("expected the numbers of rows, columns and entries after the type.");
    return *number;
  };
  return {parse_size(0), parse_size(1), parse_size(2)};
}

std::vector<FieldFormat> read_formats(LineReader& reader) {
  constexpr std::size_t kCardWidth = 160;
  std::string card =
      base::to_lower_case(read_nonblank_line(reader).value_or("").substr(0, kCardWidth));
  std::erase(card, ' ');
  const std::regex descriptor(
      R"(\((?:(-?\d{1,2})p,?)?(\d{0,3})\(?(?:(-?\d{1,2})p,?)?(?:es|[iedfg])(\d{1,3})(?:\.(\d{1,2}))?(?:e\d)?\))",
      std::regex::ECMAScript);
  std::vector<FieldFormat> formats;
  for (std::sregex_iterator match(card.begin(), card.end(), descriptor), end; match != end;
       ++match) {
    const auto parse_group = [&](int number, int default_value) {
      return base::parse_number<int>(match->str(number)).value_or(default_value);
    };
    formats.push_back({static_cast<std::size_t>(parse_group(2, 1)),
                       static_cast<std::size_t>(parse_group(4, 0)), parse_group(5, 0),
                       parse_group(1, parse_group(3, 0))});
  }
  return formats;
}

// Yields the fields of one section, which starts on a new line.
class SectionReader {
 public:
  SectionReader(LineReader& reader, const FieldFormat& format, std::int64_t count, const char* name)
      : reader_(reader), format_(format), remaining_count_(count), name_(name) {}

  std::int64_t read_integer() {
    const std::string text = read_field();
    const auto number = base::parse_number<std::int64_t>(text);
    if (!number) {
      reader_.throw_error("'{}' among the {} is not an integer. Check the formats in the header.",
                          base::make_excerpt(text), name_);
    }
    return *number;
  }

  double read_value() {
    const std::string text = read_field();
    const double value = parse_value(text, reader_);
    // In Fortran formatted input, a field without a decimal point has an implied one, and the scale
    // factor applies only to a field without an exponent.
    const bool has_exponent = text.find_first_of("eEdD+-", 1) != std::string::npos;
    const bool has_implied_point = is_fixed_width_ && !text.contains('.');
    const int shift =
        (has_implied_point ? format_.decimal_count : 0) + (has_exponent ? 0 : format_.scale);
    return shift == 0 ? value : value / std::pow(10.0, shift);
  }

 private:
  std::string read_field() {
    if (field_index_ == fields_.size()) read_line_fields();
    --remaining_count_;
    return std::move(fields_[field_index_++]);
  }

  void read_line_fields() {
    const auto line = read_nonblank_line(reader_);
    if (!line)
      reader_.throw_error("the file ends {} {} early. {}", remaining_count_, name_,
                          kTruncationRemedy);
    const std::size_t expected_count =
        std::min(format_.fields_per_line, static_cast<std::size_t>(remaining_count_));
    const std::size_t length = line->find_last_not_of(" \t") + 1;
    field_index_ = 0;
    // Adjacent fields need no separator, so the declared width takes precedence. Splitting at
    // whitespace handles writers that ignore their declared format.
    fields_ = base::split_string(*line);
    const bool was_previous_line_full =
        std::exchange(is_line_full_, length == expected_count * format_.width);
    is_fixed_width_ = is_line_full_ || fields_.size() != expected_count;
    const bool is_last_field_truncated = was_previous_line_full &&
                                         length < expected_count * format_.width &&
                                         reader_.get_remaining_bytes() == 0;
    if (is_last_field_truncated ||
        (is_fixed_width_ && length <= (expected_count - 1) * format_.width)) {
      reader_.throw_error("expected {} {} of width {}. {}", expected_count, name_, format_.width,
                          kTruncationRemedy);
    }
    if (!is_fixed_width_) return;
    fields_.clear();
    for (std::size_t field = 0; field < expected_count; ++field) {
      fields_.emplace_back(
          base::trim_whitespace(line->substr(field * format_.width, format_.width)));
    }
  }

  LineReader& reader_;
  FieldFormat format_;
  std::int64_t remaining_count_;
  const char* name_;
  std::vector<std::string> fields_;
  std::size_t field_index_ = 0;
  bool is_fixed_width_ = true;
  bool is_line_full_ = false;
};

std::vector<std::int64_t> read_column_starts(LineReader& reader, const FieldFormat& format,
                                             std::int64_t column_count, std::int64_t entry_count) {
  SectionReader section(reader, format, column_count + 1, "column pointers");
  std::vector<std::int64_t> starts;
  for (std::int64_t column = 0; column <= column_count; ++column) {
    const std::int64_t start = section.read_integer();
    if (column == 0
            ? start != 1
            : start < starts.back() || (column == column_count && start != entry_count + 1)) {
      reader.throw_error("column pointer {} is {}, but the pointers must increase from 1 to {}.",
                         column + 1, start, entry_count + 1);
    }
    starts.push_back(start);
  }
  return starts;
}

Symmetry parse_symmetry(char code) {
  if (code == 'z') return Symmetry::skew;
  return code == 's' || code == 'h' ? Symmetry::symmetric : Symmetry::general;
}

}  // namespace

bool is_harwell_boeing(std::string_view contents) {
  LineReader reader(contents);
  return read_header(reader).has_value();
}

void check_harwell_boeing_size(std::string_view prefix) {
  LineReader reader(prefix);
  const auto [row_count, column_count, entry_count] =
      parse_sizes(read_header(reader).value_or(Header{}), reader);
  check_declared_size(row_count, column_count, entry_count);
}

sparse::Matrix parse_harwell_boeing(std::string_view contents) {
  LineReader reader(contents);
  const Header header = read_header(reader).value();
  if (header.type[0] == 'c') reader.throw_error("{}", kComplexValuesMessage);
  if (header.type[2] == 'e')
    reader.throw_error("the matrix is in elemental form. Assemble it first.");
  const auto [row_count, column_count, entry_count] = parse_sizes(header, reader);
  EntryList entries(row_count, column_count, entry_count, parse_symmetry(header.type[1]), reader);

  const bool has_values = header.type[0] == 'r' || header.type[0] == 'i';
  const std::vector<FieldFormat> formats = read_formats(reader);
  if (formats.size() < (has_values ? 3 : 2) ||
      std::ranges::any_of(formats, [](const FieldFormat& format) {
        return format.width == 0 || format.fields_per_line == 0;
      })) {
    reader.throw_error("expected Fortran formats such as (16I5) (16I5) (4E20.12).");
  }
  const bool has_right_hand_sides =
      header.line_counts.size() > 4 && base::parse_number<int>(header.line_counts[4]) > 0;
  if (has_right_hand_sides) read_nonblank_line(reader);

  const std::vector<std::int64_t> starts =
      read_column_starts(reader, formats[0], column_count, entry_count);
  SectionReader indices(reader, formats[1], entry_count, "row indices");
  std::vector<std::int64_t> row_indices(entry_count);
  for (std::int64_t& row : row_indices) {
    row = indices.read_integer();
    if (row < 1 || row > row_count) {
      reader.throw_error("row index {} lies outside 1..{}. Check the size in the header.", row,
                         row_count);
    }
  }
  SectionReader values(reader, formats[has_values ? 2 : 1], entry_count, "values");
  for (std::int64_t column = 0; column < column_count; ++column) {
    for (std::int64_t entry = starts[column] - 1; entry < starts[column + 1] - 1; ++entry) {
      entries.add_entry(row_indices[entry], column + 1, has_values ? values.read_value() : 1.0);
    }
  }
  return entries.assemble_matrix();
}

}  // namespace solver_advisor::io
