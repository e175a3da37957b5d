#include "model/container.hpp"

#include <zlib.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

namespace solver_advisor::model {
namespace {

using base::ErrorCode;
using base::throw_error;
using Json = nlohmann::json;

std::string format_magic(const FileKind& kind) {
  return base::format("solver-advisor-{}", kind.name);
}

std::string format_header(const FileKind& kind, std::string_view body) {
  return base::format("{} {} {:08x}\n", format_magic(kind), kind.format,
                      crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
}

std::string_view get_header(std::string_view bytes) {
  return bytes.substr(0, bytes.substr(0, 80).find('\n') + 1);
}

// Reads the subset of CBOR (RFC 8949) that encode_fields() writes. nlohmann's reader copies arrays
// byte by byte, which takes longer than a small solve, and recurses without a limit.
class FieldReader {
 public:
  FieldReader(const FileKind& kind, std::string_view body) : kind_(kind), rest_(body) {}

  Fields read_map() {
    Fields fields;
    for (std::uint64_t count = read_length(kMap); count > 0; --count) {
      std::string name = read_text();
      require_valid(fields.emplace(std::move(name), read_value()).second);
    }
    require_valid(rest_.empty());
    return fields;
  }

 private:
  // These are the major types.
  static constexpr int kUnsigned = 0;
  static constexpr int kNegative = 1;
  static constexpr int kBytes = 2;
  static constexpr int kText = 3;
  static constexpr int kArray = 4;
  static constexpr int kMap = 5;
  static constexpr int kFloat = 7;

  void require_valid(bool condition) const {
    if (!condition) fail_as_corrupt(kind_, "its body is not a map of fields");
  }

  std::string_view read_bytes(std::uint64_t count) {
    require_valid(count <= rest_.size());
    return std::exchange(rest_, rest_.substr(count)).substr(0, count);
  }

  [[nodiscard]] int peek_type() const {
    require_valid(!rest_.empty());
    return static_cast<std::uint8_t>(rest_.front()) >> 5U;
  }

  // Reads the head of an item, whose argument is a length or the bits of a number.
  std::uint64_t read_length(int expected_type) {
    require_valid(peek_type() == expected_type);
    const unsigned size_code = read_bytes(1).front() & 31U;
    if (size_code < 24) return size_code;
    require_valid(size_code < 28);
    std::uint64_t argument = 0;
    for (const char byte : read_bytes(1U << (size_code - 24)))
      argument = (argument << 8U) | static_cast<std::uint8_t>(byte);
    return argument;
  }

  std::string read_text() { return std::string(read_bytes(read_length(kText))); }

  double read_float() {
    const std::string_view start = rest_;
    read_length(kFloat);
    const Json number = Json::from_cbor(start.substr(0, start.size() - rest_.size()), true, false);
    require_valid(number.is_number_float());
    return number;
  }

  Fields::mapped_type read_value() {
    switch (peek_type()) {
      case kUnsigned:
        return static_cast<std::int64_t>(read_length(kUnsigned));
      case kNegative:
        return static_cast<std::int64_t>(~read_length(kNegative));
      case kBytes:
        return std::as_bytes(std::span(read_bytes(read_length(kBytes))));
      case kText:
        return read_text();
      case kArray: {
        std::vector<std::string> list;
        for (std::uint64_t count = read_length(kArray); count > 0; --count)
          list.push_back(read_text());
        return list;
      }
      default:
        return read_float();
    }
  }

  const FileKind& kind_;
  std::string_view rest_;
};

}  // namespace

std::string prepend_header(const FileKind& kind, std::string_view body) {
  return format_header(kind, body).append(body);
}

FileKind read_file_kind(const FileKind& newest, std::string_view bytes) {
  const std::vector<std::string> words = base::split_string(get_header(bytes));
  if (words.size() < 2 || words[0] != format_magic(newest)) {
    throw_error(ErrorCode::invalid_model, "this is not a {}. {}.", newest.name, newest.origin);
  }
  const int format = base::parse_number<int>(words[1]).value_or(0);
  if (format > newest.format) {
    throw_error(
        ErrorCode::invalid_model,
        "the {} has format {}, and this version reads up to format {}. Upgrade solver-advisor.",
        newest.name, format, newest.format);
  }
  return {newest.name, std::max(format, 1), newest.origin, newest.remedy};
}

std::string encode_fields(const FileKind& kind, const Fields& fields) {
  Json map;
  for (const auto& [name, field] : fields) {
    Json& stored = map[name];
    const auto store_value = [&]<class Value>(const Value& value) {
      if constexpr (std::is_same_v<Value, Bytes>) {
        const auto* const first = reinterpret_cast<const std::uint8_t*>(value.data());
        stored = Json::binary({first, first + value.size()});
      } else {
        stored = value;
      }
    };
    std::visit(store_value, field);
  }
  std::string body;
  Json::to_cbor(map, body);
  return prepend_header(kind, body);
}

Fields decode_fields(const FileKind& kind, std::string_view bytes) {
  const std::string_view header = get_header(bytes);
  const std::string_view body = bytes.substr(header.size());
  if (!kind.is_embedded && header != format_header(kind, body))
    fail_as_corrupt(kind, "its checksum is wrong");
  return FieldReader(kind, body).read_map();
}

void fail_as_corrupt(const FileKind& kind, const char* reason) {
  throw_error(ErrorCode::invalid_model, "the {} is damaged: {}. {}.", kind.name, reason,
              kind.remedy);
}

}  // namespace solver_advisor::model
