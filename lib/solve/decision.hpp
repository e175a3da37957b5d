#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace solver_advisor::solve {

// docs/formats.md defines these actions. `refresh` is a numeric setup on an unchanged pattern.
enum class Action { set_up, refresh, reuse, refine, skip, project, done, stop };

// This value replaces a ranking index to select the application's method.
inline constexpr std::size_t kApplicationMethod = SIZE_MAX;

struct Decision {
  Action action;
  // This is an index into the current ranking, or kApplicationMethod.
  std::size_t index;
  std::string reason;
};

// Reports why an attempt cannot continue.
struct AttemptFailure {
  // This is true if the policy aborted a slow run, and false after a breakdown or a skip.
  bool was_aborted;
  std::string reason;
};

}  // namespace solver_advisor::solve
