#pragma once

#include <cfenv>

namespace solver_advisor::platform {

// Disables floating-point traps and rounds to nearest, then restores the caller's environment.
// Fortran applications often enable traps, and the library computes with NaN and Inf.
class ScopedFloatingPointEnv {
 public:
  ScopedFloatingPointEnv() {
    std::feholdexcept(&saved_environment_);
    std::fesetround(FE_TONEAREST);
  }
  ScopedFloatingPointEnv(const ScopedFloatingPointEnv&) = delete;
  ScopedFloatingPointEnv& operator=(const ScopedFloatingPointEnv&) = delete;
  ~ScopedFloatingPointEnv() { std::fesetenv(&saved_environment_); }

 private:
  std::fenv_t saved_environment_{};
};

}  // namespace solver_advisor::platform
