#include "dataset/measurement.hpp"

#include <array>
#include <utility>
#include <variant>

#include "base/error.hpp"
#include "base/text.hpp"
#include "io/csv.hpp"

namespace solver_advisor::dataset {
namespace {

constexpr double kTableFormatVersion = 1;
constexpr std::string_view kOutcomeNames =
    "converged inaccurate diverged error timeout abandoned crashed out_of_memory";

struct Column {
  const char* name;
  std::variant<std::string Measurement::*, double Measurement::*, Outcome Measurement::*> member;
  int significant_digits = 4;
};

constexpr int kFullPrecisionDigits = 15;
constexpr std::array kColumns{
    Column{"matrix", &Measurement::matrix},
    Column{"hash", &Measurement::hash},
    Column{"family", &Measurement::family},
    Column{"generator", &Measurement::generator},
    Column{"seed", &Measurement::seed},
    Column{"candidate", &Measurement::candidate},
    Column{"options", &Measurement::options},
    Column{"machine", &Measurement::machine},
    Column{"petsc", &Measurement::petsc},
    Column{"blas", &Measurement::blas},
    Column{"ranks", &Measurement::ranks, kFullPrecisionDigits},
    Column{"threads", &Measurement::threads, kFullPrecisionDigits},
    Column{"rtol", &Measurement::rtol, kFullPrecisionDigits},
    Column{"matmult_seconds", &Measurement::matmult_seconds},
    Column{"outcome", &Measurement::outcome},
    Column{"reason", &Measurement::reason},
    Column{"time_limit", &Measurement::time_limit},
    Column{"seconds", &Measurement::seconds},
    Column{"setup_seconds", &Measurement::setup_seconds},
    Column{"symbolic_seconds", &Measurement::symbolic_seconds},
    Column{"numeric_seconds", &Measurement::numeric_seconds},
    Column{"iteration_seconds", &Measurement::iteration_seconds},
    Column{"iterations", &Measurement::iterations, kFullPrecisionDigits},
    Column{"factor_nonzeros", &Measurement::factor_nonzeros, kFullPrecisionDigits},
    Column{"peak_bytes", &Measurement::peak_bytes, kFullPrecisionDigits},
    Column{"residual", &Measurement::residual, 3},
    Column{"scaled_residual", &Measurement::scaled_residual, 3},
    Column{"right_hand_sides", &Measurement::right_hand_sides, kFullPrecisionDigits},
    Column{"runs", &Measurement::runs, kFullPrecisionDigits},
    Column{"repeat_error", &Measurement::repeat_error, 2},
    Column{"history", &Measurement::history},
};

// The format version is the last column, so a row that contains it is complete.
std::string format_header() {
  std::string line;
  for (const Column& column : kColumns) line += std::string(column.name) + ',';
  return line + "format\n";
}

std::string format_cell(const std::string& text, int /*significant_digits*/) {
  return io::format_csv_text(base::to_printable(text));
}
std::string format_cell(double number, int significant_digits) {
  return io::format_csv_number(number, significant_digits);
}
std::string format_cell(Outcome outcome, int /*significant_digits*/) { return to_string(outcome); }

std::string format_row(const Measurement& measurement) {
  std::string line;
  for (const Column& column : kColumns) {
    std::visit(
        [&](auto member) {
          line += format_cell(measurement.*member, column.significant_digits) + ',';
        },
        column.member);
  }
  return line + io::format_csv_number(kTableFormatVersion, kFullPrecisionDigits) + '\n';
}

struct CellReader {
  const io::CsvTable& table;
  std::size_t row;
  std::size_t column;

  void read_value(std::string& text) const { text = table.get_text(row, column); }
  void read_value(double& number) const { number = table.get_number(row, column); }
  void read_value(Outcome& outcome) const {
    outcome = table.get_enumerator<Outcome>(row, column, kOutcomeNames);
  }
};

}  // namespace

std::string to_string(Outcome outcome) {
  return base::split_string(kOutcomeNames)[std::to_underlying(outcome)];
}

std::vector<Measurement> parse_measurements(std::string_view text) {
  const io::CsvTable table(text, "candidate");
  std::vector<Measurement> measurements(table.size());
  const std::size_t format_column = table.get_column_index("format");
  for (std::size_t row = 0; row < table.size(); ++row) {
    if (table.get_number(row, format_column) != kTableFormatVersion) {
      table.reject_cell(row, format_column,
                        "1: the row is truncated, or from a newer solver-advisor");
    }
  }
  for (const Column& column : kColumns) {
    const std::size_t column_index = table.get_column_index(column.name);
    for (std::size_t row = 0; row < table.size(); ++row) {
      std::visit(
          [&](auto member) {
            CellReader{table, row, column_index}.read_value(measurements[row].*member);
          },
          column.member);
    }
  }
  for (std::size_t row = 0; row < table.size(); ++row) {
    const auto require_positive = [&](const char* name, double value) {
      if (!(value > 0 && value < base::kInfinity)) {
        table.reject_cell(row, table.get_column_index(name), "a positive number");
      }
    };
    require_positive("ranks", measurements[row].ranks);
    require_positive("rtol", measurements[row].rtol);
    require_positive("seconds", measurements[row].seconds);
    if (!measurements[row].is_application_solver())
      require_positive("matmult_seconds", measurements[row].matmult_seconds);
  }
  return measurements;
}

std::vector<Measurement> read_measurements(const std::filesystem::path& path) {
  return base::run_with_error_prefix(path.string(),
                                     [&] { return parse_measurements(io::read_file(path)); });
}

void write_measurements(const std::filesystem::path& path, const std::vector<Measurement>& rows) {
  std::string text = format_header();
  for (const Measurement& row : rows) text += format_row(row);
  io::write_file(path, text);
}

MeasurementLog::MeasurementLog(const std::filesystem::path& path) : file_(path) {
  base::run_with_error_prefix(path.string(), [&] {
    std::string text = io::read_file(path);
    const std::string header = format_header();
    if (header.starts_with(text)) {
      file_.append_record(header.substr(text.size()));
      return;
    }
    if (!text.starts_with(header) || text.size() != std::filesystem::file_size(path)) {
      base::throw_error(
          base::ErrorCode::invalid_file,
          "the file is not an uncompressed table with the header that `collect` writes, so nothing "
          "is added to it. Collect into a new file, or rewrite this one with `merge`.");
    }
    text.resize(text.rfind('\n') + 1);
    rows_ = parse_measurements(text);
    std::filesystem::resize_file(path, text.size());
  });
}

void MeasurementLog::append_row(const Measurement& measurement) {
  file_.append_record(format_row(measurement));
  rows_.push_back(measurement);
}

}  // namespace solver_advisor::dataset
