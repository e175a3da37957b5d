#include "io/csv.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/statistics.hpp"
#include "base/text.hpp"
#include "io/line_reader.hpp"

namespace solver_advisor::io {
namespace {

using base::ErrorCode;
using base::throw_error;

bool needs_apostrophe(std::string_view text) { return text.find_first_of("=+-@'\t\r") == 0; }

class RowReader {
 public:
  RowReader(std::string_view text, char separator) : text_(text), separator_(separator) {}

  [[nodiscard]] bool is_at_end() const { return position_ >= text_.size(); }
  [[nodiscard]] std::int64_t get_line_number() const { return line_number_; }

  std::vector<std::string> read_row() {
    std::vector<std::string> cells{read_cell()};
    while (consume_character(separator_)) cells.push_back(read_cell());
    consume_character('\r');
    consume_character('\n');
    ++line_number_;
    return cells;
  }

 private:
  bool consume_character(char character) {
    if (is_at_end() || text_[position_] != character) return false;
    ++position_;
    return true;
  }

  std::string read_cell() {
    std::string cell;
    while (consume_character(' ')) {
    }
    if (consume_character('"')) read_quoted_text(cell);
    const std::size_t start = position_;
    while (!is_at_end() && text_[position_] != separator_ && text_[position_] != '\n' &&
           text_[position_] != '\r') {
      ++position_;
    }
    cell += base::trim_whitespace(text_.substr(start, position_ - start));
    if (cell.starts_with('\'') && needs_apostrophe(cell.substr(1, 1))) cell.erase(0, 1);
    return cell;
  }

  void read_quoted_text(std::string& cell) {
    const std::int64_t first_line = line_number_;
    while (!consume_character('"') || (!is_at_end() && text_[position_] == '"')) {
      if (is_at_end()) {
        throw_error(ErrorCode::invalid_file, "line {}: a quotation mark is never closed.",
                    first_line);
      }
      line_number_ += static_cast<int>(text_[position_] == '\n');
      cell += text_[position_++];
    }
  }

  std::string_view text_;
  char separator_;
  std::size_t position_ = 0;
  std::int64_t line_number_ = 1;
};

// Returns the most frequent separator in the header line.
char detect_separator(std::string_view text, std::string_view key_column) {
  LineReader lines(text);
  while (const auto line = lines.read_line()) {
    const std::vector<std::string> tokens =
        base::split_string(base::to_lower_case(*line), ",;\t\" ");
    if (!std::ranges::contains(tokens, key_column)) continue;
    return std::max({',', ';', '\t'}, [&](char left, char right) {
      return std::ranges::count(*line, left) < std::ranges::count(*line, right);
    });
  }
  return ',';
}

std::optional<double> parse_decimal_comma(std::string_view cell) {
  const std::size_t comma = cell.find(',');
  if (comma == std::string::npos) return std::nullopt;
  return base::parse_number<double>(std::string(cell).replace(comma, 1, "."));
}

// Returns true for 0,125 and 1,5, but false for 1,125, whose comma may separate thousands.
bool has_unambiguous_decimal_comma(const std::string& cell) {
  const auto number = parse_decimal_comma(cell);
  return number && (std::abs(*number) < 1 || cell.size() - cell.find(',') != 4);
}

}  // namespace

CsvTable::CsvTable(std::string_view text, std::string_view key_column) {
  RowReader reader(strip_byte_order_mark(text), detect_separator(text, key_column));
  while (!reader.is_at_end() && !find_column(key_column)) {
    column_names_ = reader.read_row();
    std::ranges::transform(column_names_, column_names_.begin(), base::to_lower_case);
  }
  if (!find_column(key_column)) {
    throw_error(ErrorCode::invalid_file, "there is no header row with a column named '{}'.",
                key_column);
  }
  const auto is_empty = [](const std::string& cell) { return cell.empty(); };
  while (is_empty(column_names_.back())) column_names_.pop_back();
  while (!reader.is_at_end()) {
    Row row{reader.get_line_number(), reader.read_row()};
    if (std::ranges::all_of(row.cells, is_empty)) continue;
    while (row.cells.size() > column_names_.size() && row.cells.back().empty())
      row.cells.pop_back();
    if (row.cells.size() > column_names_.size()) {
      throw_error(
          ErrorCode::invalid_file,
          "line {}: {} cells, but the header has {}. Quote any cell that contains the separator.",
          row.line_number, row.cells.size(), column_names_.size());
    }
    row.cells.resize(column_names_.size());
    has_decimal_commas_ |= std::ranges::any_of(row.cells, has_unambiguous_decimal_comma);
    rows_.push_back(std::move(row));
  }
}

std::optional<std::size_t> CsvTable::find_column(std::string_view name) const {
  const auto match = std::ranges::find(column_names_, name);
  if (match == column_names_.end()) return std::nullopt;
  return match - column_names_.begin();
}

std::size_t CsvTable::get_column_index(std::string_view name) const {
  const auto match = find_column(name);
  if (!match) throw_error(ErrorCode::invalid_file, "the header has no column named '{}'.", name);
  return *match;
}

const std::string& CsvTable::get_text(std::size_t row, std::size_t column) const {
  return rows_[row].cells[column];
}

double CsvTable::get_number(std::size_t row, std::size_t column) const {
  if (get_text(row, column).empty()) return base::kUnknown;
  const std::string& cell = get_text(row, column);
  if (const auto number = has_decimal_commas_ ? parse_decimal_comma(cell) : std::nullopt)
    return *number;
  const auto number = base::parse_number<double>(cell);
  // In a table with decimal commas, the point in 1.125 may separate thousands.
  const bool may_be_thousands =
      has_decimal_commas_ && number >= 1.0 && cell.size() > 4 && cell[cell.size() - 4] == '.';
  if (!number || may_be_thousands)
    reject_cell(row, column, "a number without a thousands separator");
  return *number;
}

std::size_t CsvTable::find_name_index(std::size_t row, std::size_t column,
                                      std::string_view names) const {
  const std::vector<std::string> tokens = base::split_string(names);
  const auto match = std::ranges::find(tokens, base::to_lower_case(get_text(row, column)));
  if (match == tokens.end()) reject_cell(row, column, "one of " + base::join_strings(tokens, ", "));
  return match - tokens.begin();
}

void CsvTable::reject_cell(std::size_t row, std::size_t column, std::string_view expected) const {
  throw_error(ErrorCode::invalid_file, "line {}: column '{}' holds '{}', but must hold {}.",
              rows_[row].line_number, base::make_excerpt(column_names_[column]),
              base::make_excerpt(get_text(row, column)), expected);
}

std::string format_csv_text(std::string_view text) {
  std::string cell = needs_apostrophe(text) ? "'" : "";
  for (const char character : text) cell.append(character == '"' ? 2 : 1, character);
  const bool needs_quotes =
      cell.find_first_of(",;\"\t\r\n") != std::string::npos || base::trim_whitespace(cell) != cell;
  return needs_quotes ? '"' + cell + '"' : cell;
}

std::string format_csv_number(double number, int digit_count) {
  return std::isnan(number) ? "" : base::format("{:.{}g}", number, digit_count);
}

}  // namespace solver_advisor::io
