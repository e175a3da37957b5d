#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace solver_advisor::io {

// A table with a header row, separated by commas, semicolons or tabs, with RFC 4180 quoting. Column
// names are case-insensitive, and blank rows are skipped. Decimal commas are accepted if some cell
// shows that the comma is not a thousands separator.
class CsvTable {
 public:
  // The header is the first row that has a cell named `key_column`.
  CsvTable(std::string_view text, std::string_view key_column);

  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  [[nodiscard]] std::optional<std::size_t> find_column(std::string_view name) const;
  // Throws if the header has no column `name`.
  [[nodiscard]] std::size_t get_column_index(std::string_view name) const;

  [[nodiscard]] const std::string& get_text(std::size_t row, std::size_t column) const;
  // Returns NaN for an empty cell.
  [[nodiscard]] double get_number(std::size_t row, std::size_t column) const;
  // Returns the enumerator whose value is the index of the cell's text in the space-separated
  // `names`.
  template <class Enum>
  [[nodiscard]] Enum get_enumerator(std::size_t row, std::size_t column,
                                    std::string_view names) const {
    return static_cast<Enum>(find_name_index(row, column, names));
  }
  [[noreturn]] void reject_cell(std::size_t row, std::size_t column,
                                std::string_view expected) const;

 private:
  struct Row {
    std::int64_t line_number;
    std::vector<std::string> cells;
  };

  [[nodiscard]] std::size_t find_name_index(std::size_t row, std::size_t column,
                                            std::string_view names) const;

  std::vector<std::string> column_names_;
  std::vector<Row> rows_;
  bool has_decimal_commas_ = false;
};

// Quotes `text` if necessary. Text that a spreadsheet would evaluate as a formula gets a leading
// apostrophe, which CsvTable removes.
[[nodiscard]] std::string format_csv_text(std::string_view text);
// Formats `number` with `digit_count` significant digits, or as "" if it is NaN.
[[nodiscard]] std::string format_csv_number(double number, int digit_count);

}  // namespace solver_advisor::io
