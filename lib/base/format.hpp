#pragma once

#include <cstdio>
#include <format>
#include <string>

// These wrappers instantiate std::format and std::print once. Direct calls add four seconds to the
// compilation of each source file, because libstdc++ has no precompiled formatters for C++23.
namespace solver_advisor::base {

[[nodiscard]] std::string format_arguments(std::string_view pattern, std::format_args arguments);
void print_arguments(std::FILE* stream, std::string_view pattern, std::format_args arguments);

template <class... Arguments>
[[nodiscard]] std::string format(std::format_string<const Arguments&...> pattern,
                                 const Arguments&... arguments) {
  return format_arguments(pattern.get(), std::make_format_args(arguments...));
}

template <class... Arguments>
void print(std::FILE* stream, std::format_string<const Arguments&...> pattern,
           const Arguments&... arguments) {
  print_arguments(stream, pattern.get(), std::make_format_args(arguments...));
}

template <class... Arguments>
void print(std::format_string<const Arguments&...> pattern, const Arguments&... arguments) {
  base::print(stdout, pattern, arguments...);
}

}  // namespace solver_advisor::base
