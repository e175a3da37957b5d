#pragma once

#include <solver_advisor/solver_advisor.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "base/error.hpp"
#include "platform/floating_point.hpp"

// The exception barrier and the argument checks that all functions of the C API share.
namespace solver_advisor::capi {

// Stores the exception being handled as this thread's last error, and returns its status.
solver_advisor_status report_current_exception(const char* function_name) noexcept;

// Runs `body` and converts any exception to a status, so that none unwinds into the caller.
template <class Body>
solver_advisor_status translate_exceptions(const char* function_name, const Body& body) noexcept {
  try {
    body();
    return SOLVER_ADVISOR_OK;
  } catch (...) {
    return report_current_exception(function_name);
  }
}

// Runs translate_exceptions() with floating-point traps disabled and rounding to nearest. Every
// function that does floating-point arithmetic needs this.
template <class Body>
solver_advisor_status run_with_default_fenv(const char* function_name, const Body& body) noexcept {
  const platform::ScopedFloatingPointEnv default_environment;
  return translate_exceptions(function_name, body);
}

template <class T>
T* require_non_null(T* pointer, const char* parameter_name) {
  if (pointer == nullptr) {
    base::throw_error(base::ErrorCode::invalid_argument,
                      "`{}` is NULL, but must be a valid pointer.", parameter_name);
  }
  return pointer;
}

// Gives the size of `Struct` in the release in which `member` was its last member.
#define SOLVER_ADVISOR_SIZE_THROUGH(Struct, member) \
  (offsetof(Struct, member) + sizeof(Struct::member))

// Copies a struct of the C API, which starts with its size and only gains members at its end.
// Members that the caller's older version of the struct lacks are zero in the copy.
template <class Struct>
Struct copy_sized_struct(const Struct* source, std::size_t first_release_size,
                         const char* parameter_name) {
  if (require_non_null(source, parameter_name)->size < first_release_size) {
    base::throw_error(base::ErrorCode::invalid_argument,
                      "`{0}->size` is {1}. Set it to sizeof *{0}.", parameter_name, source->size);
  }
  Struct copy{};
  std::memcpy(&copy, source, std::min(source->size, sizeof copy));
  return copy;
}

// Returns `index`, or throws if it is outside [0, count).
inline std::size_t check_index(std::int64_t index, std::size_t count, const char* parameter_name) {
  if (index < 0 || static_cast<std::size_t>(index) >= count) {
    base::throw_error(base::ErrorCode::invalid_argument,
                      "`{}` is {}, but must be at least 0 and less than {}.", parameter_name, index,
                      count);
  }
  return index;
}

template <class Element>
const Element& get_checked_element(const std::vector<Element>& elements, std::int64_t index,
                                   const char* parameter_name) {
  return elements[check_index(index, elements.size(), parameter_name)];
}

// Sets `*handle` to a new object that holds the result of `make_object`, or to null on failure.
template <class Handle, class MakeObject>
solver_advisor_status create_handle(const char* function_name, Handle** handle,
                                    const MakeObject& make_object) noexcept {
  return run_with_default_fenv(function_name, [&] {
    if (handle == nullptr) {
      base::throw_error(base::ErrorCode::invalid_argument,
                        "the last argument is NULL, but must be the address of a handle.");
    }
    *handle = nullptr;
    // std::make_unique would move the object, but solver_advisor_guard is not movable.
    // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): translate_exceptions() handles it.
    *handle = new Handle(make_object());
  });
}

}  // namespace solver_advisor::capi
