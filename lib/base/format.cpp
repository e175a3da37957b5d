#include "base/format.hpp"

#include <print>

namespace solver_advisor::base {

std::string format_arguments(std::string_view pattern, std::format_args arguments) {
  return std::vformat(pattern, arguments);
}

void print_arguments(std::FILE* stream, std::string_view pattern, std::format_args arguments) {
  std::vprint_nonunicode(stream, pattern, arguments);
}

}  // namespace solver_advisor::base
