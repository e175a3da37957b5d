#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include "base/format.hpp"

namespace solver_advisor::base {

enum class ErrorCode {
  invalid_argument,
  invalid_matrix,
  invalid_file,
  invalid_model,
  // The input is valid, but the operation failed, e.g. because the disk is full.
  job_failed,
  not_converged,
};

class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  [[nodiscard]] ErrorCode get_code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

template <class... Args>
[[noreturn]] void throw_error(ErrorCode code, std::format_string<const Args&...> pattern,
                              const Args&... args) {
  throw Error(code, base::format(pattern, args...));
}

// Returns function(). If that throws an Error, rethrows it with "`prefix`: " before its message.
template <class Function>
auto run_with_error_prefix(const std::string& prefix, const Function& function) {
  try {
    return function();
  } catch (const Error& error) {
    throw_error(error.get_code(), "{}: {}", prefix, error.what());
  }
}

}  // namespace solver_advisor::base
