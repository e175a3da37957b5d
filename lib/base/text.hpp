#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace solver_advisor::base {

[[nodiscard]] std::string_view trim_whitespace(std::string_view text);
[[nodiscard]] std::string to_lower_case(std::string_view text);
// Splits `text` at any character of `separators`, and omits empty tokens.
[[nodiscard]] std::vector<std::string> split_string(std::string_view text,
                                                    std::string_view separators = " \t\r\n");
[[nodiscard]] std::string join_strings(const std::vector<std::string>& tokens,
                                       std::string_view separator);
// Replaces control characters with '?', so that text from a file is safe to print to a terminal.
[[nodiscard]] std::string to_printable(std::string_view text);
// Returns the first 60 characters of `text`, trimmed and printable, for error messages.
[[nodiscard]] std::string make_excerpt(std::string_view text);
// Formats `seconds` with a unit, such as "1.2 ms" or "35 s".
[[nodiscard]] std::string format_duration(double seconds);
[[nodiscard]] std::string format_percentage(double fraction, int decimal_count = 0);
// Returns `text` as one word of a POSIX shell, quoted only if necessary.
[[nodiscard]] std::string quote_for_shell(const std::string& text);

// Parses all of `text`, independently of the locale. Returns nullopt if it is not a `Number`.
template <class Number>
[[nodiscard]] std::optional<Number> parse_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  Number number{};
  const char* const end = text.data() + text.size();
  const auto [parsed_end, error] = std::from_chars(end - text.size(), end, number);
  if (error != std::errc{} || parsed_end != end) return std::nullopt;
  return number;
}

}  // namespace solver_advisor::base
