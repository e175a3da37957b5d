#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "io/line_reader.hpp"
#include "sparse/matrix.hpp"
#include "sparse/triplets.hpp"

// Declares the text parsers that parse_matrix() calls, and the functions that all parsers share.
namespace solver_advisor::io {

// Returns whether the file is a system that solver-advisor captured.
[[nodiscard]] bool is_captured_system(std::string_view contents);

[[nodiscard]] bool is_matrix_market(std::string_view contents);
[[nodiscard]] sparse::Matrix parse_matrix_market(std::string_view contents);

[[nodiscard]] bool is_harwell_boeing(std::string_view contents);
[[nodiscard]] sparse::Matrix parse_harwell_boeing(std::string_view contents);

// These functions throw if the header in `prefix` declares a size that exceeds the limits.
void check_matrix_market_size(std::string_view prefix);
void check_harwell_boeing_size(std::string_view prefix);

inline constexpr std::string_view kComplexValuesMessage =
    "the values are complex, and only real values are supported. Pass the equivalent real "
    "system [Re -Im; Im Re].";
inline constexpr std::string_view kTruncationRemedy =
    "The file is truncated or its header is wrong; copy or write it again.";

// Throws if a size exceeds the documented limits. Parsers call it before they allocate.
void check_declared_size(std::int64_t row_count, std::int64_t column_count,
                         std::int64_t entry_count);

// Parses a finite number in C or Fortran notation, such as 1.5e2, 1.5D+02 or 1.5-300.
[[nodiscard]] double parse_value(std::string_view text, const LineReader& reader);

enum class Symmetry { general, symmetric, skew };

// Collects and validates the entries of a text file, and adds those implied by `symmetry`.
class EntryList {
 public:
  EntryList(std::int64_t row_count, std::int64_t column_count, std::int64_t declared_entry_count,
            Symmetry symmetry, const LineReader& reader);

  // `row` and `column` are 1-based, as in the file.
  void add_entry(std::int64_t row, std::int64_t column, double value);
  [[nodiscard]] sparse::Matrix assemble_matrix() const;

 private:
  void reject_mirrored_duplicates() const;

  std::int64_t row_count_;
  std::int64_t column_count_;
  Symmetry symmetry_;
  const LineReader& reader_;
  std::vector<sparse::Triplet> triplets_;
  bool has_lower_entry_ = false;
  bool has_upper_entry_ = false;
};

}  // namespace solver_advisor::io
