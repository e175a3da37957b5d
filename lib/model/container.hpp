#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// The file format of models, profiles and caches: a header line with the kind, format version and
// checksum, then named fields as CBOR.
namespace solver_advisor::model {

struct FileKind {
  std::string_view name;
  int format;
  // Error messages end with these sentences, for a file of another kind and for a damaged one.
  std::string_view origin;
  std::string_view remedy;
  // The tests verify the checksum of a file that is part of the library, so reading does not.
  bool is_embedded = false;
};

// A view of an array, or of the file that it was decoded from.
using Bytes = std::span<const std::byte>;
using Fields =
    std::map<std::string,
             std::variant<std::int64_t, double, std::string, std::vector<std::string>, Bytes>>;

// Returns `newest` with the format version of `bytes`. Throws if that version is newer.
[[nodiscard]] FileKind read_file_kind(const FileKind& newest, std::string_view bytes);

[[nodiscard]] std::string prepend_header(const FileKind& kind, std::string_view body);
[[nodiscard]] std::string encode_fields(const FileKind& kind, const Fields& fields);
// Throws unless the file is intact, and of this kind and format.
[[nodiscard]] Fields decode_fields(const FileKind& kind, std::string_view bytes);
[[noreturn]] void fail_as_corrupt(const FileKind& kind, const char* reason);

static_assert(std::endian::native == std::endian::little,
              "arrays are stored in their in-memory representation");

template <class Field>
concept NumberArray = std::is_same_v<Field, std::vector<typename Field::value_type>> &&
                      std::is_arithmetic_v<typename Field::value_type>;

template <class Field>
using StoredType = std::conditional_t<
    NumberArray<Field>, Bytes,
    std::conditional_t<std::is_integral_v<Field>, std::int64_t,
                       std::conditional_t<std::is_floating_point_v<Field>, double, Field>>>;

// for_each_field(visit) calls visit(name, field) for every field of the file. No array may be a
// temporary.
template <class ForEachField>
[[nodiscard]] std::string write_fields(const FileKind& kind, const ForEachField& for_each_field) {
  Fields fields;
  for_each_field([&]<class Field>(const std::string& name, const Field& field) {
    if constexpr (NumberArray<Field>) {
      fields[name] = std::as_bytes(std::span(field));
    } else {
      fields[name] = static_cast<StoredType<Field>>(field);
    }
  });
  return encode_fields(kind, fields);
}

template <class ForEachField>
void read_fields(const FileKind& kind, std::string_view bytes, const ForEachField& for_each_field) {
  Fields fields = decode_fields(kind, bytes);
  for_each_field([&]<class Field>(const std::string& name, Field& field) {
    auto found = fields.extract(name);
    auto* const stored = found ? std::get_if<StoredType<Field>>(&found.mapped()) : nullptr;
    if (stored == nullptr) fail_as_corrupt(kind, "a field is missing");
    if constexpr (NumberArray<Field>) {
      field.resize(stored->size() / sizeof field[0]);
      std::copy_n(stored->begin(), field.size() * sizeof field[0],
                  reinterpret_cast<std::byte*>(field.data()));
    } else {
      field = static_cast<Field>(std::move(*stored));
    }
  });
}

}  // namespace solver_advisor::model
