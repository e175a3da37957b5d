#include "base/text.hpp"

#include <algorithm>

#include "base/format.hpp"

namespace solver_advisor::base {

std::string_view trim_whitespace(std::string_view text) {
  constexpr std::string_view kWhitespace = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kWhitespace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kWhitespace) - first + 1);
}

std::string to_lower_case(std::string_view text) {
  std::string result(text);
  for (char& character : result) {
    if (character >= 'A' && character <= 'Z') character = static_cast<char>(character - 'A' + 'a');
  }
  return result;
}

std::vector<std::string> split_string(std::string_view text, std::string_view separators) {
  std::vector<std::string> tokens;
  for (std::size_t start = text.find_first_not_of(separators); start != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(separators, start);
    tokens.emplace_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return tokens;
}

std::string join_strings(const std::vector<std::string>& tokens, std::string_view separator) {
  std::string joined;
  for (const std::string& token : tokens) {
    if (&token != tokens.data()) joined += separator;
    joined += token;
  }
  return joined;
}

std::string to_printable(std::string_view text) {
  std::string result(text);
  std::ranges::replace_if(
      result, [](unsigned char byte) { return byte < ' ' || byte == 127; }, '?');
  return result;
}

std::string make_excerpt(std::string_view text) {
  constexpr std::size_t kMaxLength = 60;
  text = trim_whitespace(text);
  return to_printable(text.substr(0, kMaxLength)) + (text.size() > kMaxLength ? "..." : "");
}

std::string format_duration(double seconds) {
  if (seconds >= 100) return base::format("{:.0f} s", seconds);
  return seconds >= 0.1 ? base::format("{:.3g} s", seconds)
                        : base::format("{:.3g} ms", 1000 * seconds);
}

std::string quote_for_shell(const std::string& text) {
  const auto is_safe = [](char character) {
    return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z') ||
           std::string_view("0123456789_-+.,:/").contains(character);
  };
  if (!text.empty() && std::ranges::all_of(text, is_safe)) return text;
  std::string quoted = "'";
  for (const char character : text)
    quoted += character == '\'' ? std::string("'\\''") : std::string(1, character);
  return quoted + "'";
}

std::string format_percentage(double fraction, int decimal_count) {
  return base::format("{:.{}f}%", 100 * fraction, decimal_count);
}

}  // namespace solver_advisor::base
