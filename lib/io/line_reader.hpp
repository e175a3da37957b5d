#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "base/error.hpp"
#include "base/format.hpp"

namespace solver_advisor::io {

[[nodiscard]] inline std::string_view strip_byte_order_mark(std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    base::throw_error(base::ErrorCode::invalid_file,
                      "the file is UTF-16 text. Save it as UTF-8 or ASCII.");
  }
  constexpr std::string_view kUtf8ByteOrderMark = "\xEF\xBB\xBF";
  return text.substr(text.starts_with(kUtf8ByteOrderMark) ? kUtf8ByteOrderMark.size() : 0);
}

// Reads lines that end in LF, CRLF or CR, and tracks the line number for error messages.
class LineReader {
 public:
  explicit LineReader(std::string_view text)
      : remaining_text_(strip_byte_order_mark(text)),
        line_terminator_(text.contains('\n') ? '\n' : '\r') {}

  std::optional<std::string_view> read_line() {
    if (remaining_text_.empty()) return std::nullopt;
    std::string_view line = remaining_text_.substr(0, remaining_text_.find(line_terminator_));
    remaining_text_.remove_prefix(std::min(line.size() + 1, remaining_text_.size()));
    while (line.ends_with('\r')) line.remove_suffix(1);
    ++line_number_;
    return line;
  }

  [[nodiscard]] std::string_view get_remaining_text() const { return remaining_text_; }
  // Skips a line that the caller has parsed from get_remaining_text(). `length` includes the line
  // terminator.
  void skip_line(std::size_t length) {
    remaining_text_.remove_prefix(length);
    ++line_number_;
  }

  [[nodiscard]] std::int64_t get_line_number() const { return line_number_; }
  [[nodiscard]] std::int64_t get_remaining_bytes() const { return std::ssize(remaining_text_); }

  template <class... Args>
  [[noreturn]] void throw_error(std::format_string<const Args&...> format,
                                const Args&... args) const {
    base::throw_error(base::ErrorCode::invalid_file, "line {}: {}", line_number_,
                      base::format(format, args...));
  }

 private:
  std::string_view remaining_text_;
  char line_terminator_;
  std::int64_t line_number_ = 0;
};

}  // namespace solver_advisor::io
