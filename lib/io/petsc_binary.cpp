#include "io/petsc_binary.hpp"

#include <endian.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

#include "io/formats.hpp"

// A PETSc binary file records neither its index width nor its scalar type. The first class id
// determines the index width. The scalar width is that for which the values end at the end of the
// file or at another class id.
namespace solver_advisor::io {
namespace {

using base::ErrorCode;
using base::throw_error;

constexpr std::int64_t kMatrixId = 1211216;
constexpr std::int64_t kVectorId = 1211214;
constexpr std::int64_t kIndexSetId = 1211218;
constexpr std::int64_t kFirstObjectId = 1211211;
constexpr std::int64_t kLastObjectId = 1211230;

std::int64_t decode_integer(std::string_view bytes, std::int64_t position, std::int64_t width) {
  if (position + width > std::ssize(bytes)) return -1;
  if (width == 4) {
    std::uint32_t word = 0;
    std::memcpy(&word, &bytes[position], sizeof word);
    return static_cast<std::int32_t>(be32toh(word));
  }
  std::uint64_t word = 0;
  std::memcpy(&word, &bytes[position], sizeof word);
  return static_cast<std::int64_t>(be64toh(word));
}

double decode_real(std::string_view bytes, std::int64_t position, std::int64_t width) {
  const std::int64_t bits = decode_integer(bytes, position, width);
  return width == 4 ? std::bit_cast<float>(static_cast<std::int32_t>(bits))
                    : std::bit_cast<double>(bits);
}

template <class Word>
void append_word(Word word, std::string& bytes) {
  bytes.append(reinterpret_cast<char*>(&word), sizeof word);
}

void append_integer(std::int64_t value, std::string& bytes) {
  append_word(htobe32(static_cast<std::uint32_t>(value)), bytes);
}

void append_reals(std::span<const double> values, std::string& bytes) {
  for (const double value : values)
    append_word(htobe64(std::bit_cast<std::uint64_t>(value)), bytes);
}

std::int64_t detect_scalar_width(std::string_view bytes, std::int64_t start,
                                 std::int64_t entry_count, std::int64_t index_width) {
  const auto is_object_end = [&](std::int64_t width) {
    const std::int64_t end = start + entry_count * width;
    const std::int64_t next_id = decode_integer(bytes, end, index_width);
    return end == std::ssize(bytes) || (next_id >= kFirstObjectId && next_id <= kLastObjectId);
  };
  // Single precision is not accepted at the end of the file, where it is indistinguishable from
  // double precision truncated to half its length.
  if (is_object_end(4) && start + entry_count * 4 < std::ssize(bytes)) return 4;
  if (is_object_end(8)) return 8;
  if (is_object_end(16)) throw_error(ErrorCode::invalid_file, "{}", kComplexValuesMessage);
  throw_error(
      ErrorCode::invalid_file,
      "{} double-precision values need {} bytes, but {} remain. The file is truncated, or holds "
      "single precision or other data; write it again from a double-precision PETSc.",
      entry_count, entry_count * 8, std::ssize(bytes) - start);
}

// Returns 0 unless the file starts with a matrix or a vector.
std::int64_t detect_index_width(std::string_view bytes) {
  for (const std::int64_t width : {4, 8}) {
    const std::int64_t class_id = decode_integer(bytes, 0, width);
    if (class_id == kMatrixId || class_id == kVectorId) return width;
  }
  return 0;
}

// Iterates over the matrices, vectors and index sets that a viewer wrote to one file.
class ObjectReader {
 public:
  explicit ObjectReader(std::string_view contents)
      : bytes_(contents), index_width_(detect_index_width(contents)) {}

  // Advances to the next object of `class_id`. Returns false at the end of the file, or at an
  // object of unknown size.
  bool seek_class(std::int64_t class_id) {
    while (index_width_ != 0 && get_header_field(0) != class_id) {
      if (!skip_object()) return false;
    }
    return index_width_ != 0;
  }

  // Returns false if the size of the current object is unknown.
  bool skip_object() {
    if (get_header_field(0) == kVectorId) {
      consume_object(2, get_header_field(1));
    } else if (get_header_field(0) == kMatrixId && is_valid_count(get_header_field(1)) &&
               is_valid_count(get_header_field(3))) {
      consume_object(4 + get_header_field(1) + get_header_field(3), get_header_field(3));
    } else if (get_header_field(0) == kIndexSetId && is_valid_count(get_header_field(1))) {
      consume_object(2 + get_header_field(1), 0);
    } else {
      return false;
    }
    return true;
  }

  [[nodiscard]] std::vector<std::int64_t> get_index_set() const {
    const std::int64_t length = get_header_field(1);
    if (!is_valid_count(length) || (2 + length) * index_width_ > std::ssize(bytes_)) {
      throw_error(ErrorCode::invalid_file,
                  "a PETSc index set declares {} indices, but only {} bytes remain. {}", length,
                  bytes_.size(), kTruncationRemedy);
    }
    std::vector<std::int64_t> indices(length);
    for (std::int64_t index = 0; index < length; ++index)
      indices[index] = get_header_field(2 + index);
    return indices;
  }

  std::vector<double> read_vector() {
    const std::int64_t length = get_header_field(1);
    const std::string_view bytes = consume_object(2, length);
    std::vector<double> values(length);
    for (std::int64_t index = 0; index < length; ++index)
      values[index] = decode_real(bytes, index * value_width_, value_width_);
    return values;
  }

  [[nodiscard]] std::string_view get_remaining_bytes() const { return bytes_; }

 private:
  [[nodiscard]] std::int64_t get_header_field(std::int64_t index) const {
    return decode_integer(bytes_, index * index_width_, index_width_);
  }

  [[nodiscard]] bool is_valid_count(std::int64_t count) const {
    return count >= 0 && count <= std::ssize(bytes_);
  }

  // Consumes an object of `integer_count` integers and `value_count` scalars; returns the scalars.
  std::string_view consume_object(std::int64_t integer_count, std::int64_t value_count) {
    const std::int64_t start = integer_count * index_width_;
    const auto is_within_file = [&] {
      return start + value_count * value_width_ <= std::ssize(bytes_);
    };
    if (is_valid_count(value_count) && value_count > 0 && value_width_ == 0 && is_within_file())
      value_width_ = detect_scalar_width(bytes_, start, value_count, index_width_);
    if (!is_valid_count(value_count) || !is_within_file()) {
      throw_error(ErrorCode::invalid_file,
                  "a PETSc {} declares {} values, but only {} bytes remain. {}",
                  get_header_field(0) == kVectorId ? "vector" : "object", value_count,
                  bytes_.size(), kTruncationRemedy);
    }
    const std::string_view values = bytes_.substr(start, value_count * value_width_);
    bytes_.remove_prefix(start + values.size());
    return values;
  }

  std::string_view bytes_;
  std::int64_t index_width_;
  // The width is 0 until the first object with values determines it.
  std::int64_t value_width_ = 0;
};

}  // namespace

bool is_petsc_binary(std::string_view contents) { return detect_index_width(contents) != 0; }

void check_petsc_binary_size(std::string_view prefix) {
  const std::int64_t width = detect_index_width(prefix);
  if (decode_integer(prefix, 0, width) != kMatrixId) return;
  const std::int64_t entry_count = decode_integer(prefix, 3 * width, width);
  if (entry_count == -1) {
    throw_error(ErrorCode::invalid_file,
                "the matrix is in PETSc's dense format. Convert it to MATAIJ first.");
  }
  check_declared_size(decode_integer(prefix, width, width),
                      decode_integer(prefix, 2 * width, width), entry_count);
}

sparse::Matrix parse_petsc_binary(std::string_view contents) {
  const std::int64_t width = detect_index_width(contents);
  ObjectReader objects(contents);
  if (!objects.seek_class(kMatrixId)) {
    throw_error(ErrorCode::invalid_file,
                "the file holds a PETSc vector, but no matrix. Pass a right-hand side with --rhs.");
  }
  contents = objects.get_remaining_bytes();
  const auto get_integer = [&](std::int64_t index) {
    return decode_integer(contents, index * width, width);
  };
  const auto require_integers = [&](std::int64_t count) {
    if (count * width > std::ssize(contents)) {
      throw_error(ErrorCode::invalid_file,
                  "the header and indices need {} bytes, but the file has {}. {}", count * width,
                  contents.size(), kTruncationRemedy);
    }
  };
  require_integers(4);
  const std::int64_t row_count = get_integer(1);
  const std::int64_t column_count = get_integer(2);
  const std::int64_t entry_count = get_integer(3);
  check_petsc_binary_size(contents);
  require_integers(4 + row_count + entry_count);
  const std::int64_t values_start = (4 + row_count + entry_count) * width;
  const std::int64_t value_width = detect_scalar_width(contents, values_start, entry_count, width);

  sparse::CompressedStorage<std::int32_t> arrays{
      {0}, std::vector<std::int32_t>(entry_count), std::vector<double>(entry_count)};
  std::int64_t entry = 0;
  for (std::int64_t row = 0; row < row_count; ++row) {
    const std::int64_t length = get_integer(4 + row);
    if (length < 0 || length > entry_count - entry ||
        (row == row_count - 1 && length != entry_count - entry)) {
      throw_error(ErrorCode::invalid_file,
                  "at row {}, the row lengths do not sum to the {} declared entries. {}", row + 1,
                  entry_count, kTruncationRemedy);
    }
    for (const std::int64_t end = entry + length; entry < end; ++entry) {
      const std::int64_t column = get_integer(4 + row_count + entry);
      const double value = decode_real(contents, values_start + entry * value_width, value_width);
      if (column < 0 || column >= column_count || !std::isfinite(value)) {
        throw_error(
            ErrorCode::invalid_file,
            "row {} (counted from 1) holds {} at column index {}; values must be finite and "
            "indices within 0..{}. Check the code that assembled the matrix.",
            row + 1, value, column, column_count - 1);
      }
      arrays.indices[entry] = static_cast<std::int32_t>(column);
      arrays.values[entry] = value;
    }
    arrays.offsets.push_back(static_cast<std::int32_t>(entry));
  }
  return {sparse::Shape{row_count, column_count}, std::move(arrays)};
}

std::vector<std::vector<double>> parse_petsc_vectors(std::string_view contents) {
  std::vector<std::vector<double>> vectors;
  try {
    for (ObjectReader objects(contents); objects.seek_class(kVectorId);)
      vectors.push_back(objects.read_vector());
  } catch (const base::Error&) {
    // A corrupt object after the matrix must not make the matrix unreadable.
    return vectors;
  }
  return vectors;
}

std::optional<std::vector<double>> find_petsc_vector(std::string_view contents) {
  ObjectReader objects(contents);
  if (!objects.seek_class(kVectorId)) return std::nullopt;
  std::vector<double> values = objects.read_vector();
  const auto invalid =
      std::ranges::find_if_not(values, [](double value) { return std::isfinite(value); });
  if (invalid != values.end()) {
    throw_error(
        ErrorCode::invalid_file,
        "entry {} (counted from 1) of the vector is {}, but must be finite. Check the code that "
        "assembled it.",
        invalid - values.begin() + 1, *invalid);
  }
  return values;
}

std::optional<std::vector<std::int64_t>> find_petsc_index_set(std::string_view contents) {
  ObjectReader objects(contents);
  if (!objects.seek_class(kIndexSetId)) return std::nullopt;
  return objects.get_index_set();
}

std::optional<sparse::Matrix> find_petsc_matrix(std::string_view contents, int matrix_index) {
  ObjectReader objects(contents);
  for (int index = 0; objects.seek_class(kMatrixId); ++index) {
    if (index == matrix_index) return parse_petsc_binary(objects.get_remaining_bytes());
    if (!objects.skip_object()) break;
  }
  return std::nullopt;
}

void append_petsc_index_set(std::span<const std::int64_t> indices, std::string& bytes) {
  append_integer(kIndexSetId, bytes);
  append_integer(std::ssize(indices), bytes);
  for (const std::int64_t index : indices) append_integer(index, bytes);
}

void append_petsc_vector(std::span<const double> vector, std::string& bytes) {
  append_integer(kVectorId, bytes);
  append_integer(std::ssize(vector), bytes);
  append_reals(vector, bytes);
}

std::string to_petsc_binary(const sparse::Matrix& matrix) {
  std::string bytes;
  const auto& lines = matrix.get_csr_view();
  for (const std::int64_t value : {kMatrixId, matrix.get_row_count(),
                                   matrix.get_shape().column_count, std::ssize(lines.values)}) {
    append_integer(value, bytes);
  }
  for (std::int64_t row = 0; row < lines.get_line_count(); ++row)
    append_integer(lines.end(row) - lines.begin(row), bytes);
  for (const std::int64_t column : lines.indices) append_integer(column, bytes);
  append_reals(lines.values, bytes);
  return bytes;
}

}  // namespace solver_advisor::io
