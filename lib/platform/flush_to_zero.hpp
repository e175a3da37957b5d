#pragma once

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "platform/floating_point.hpp"

namespace solver_advisor::platform {

// Replaces subnormal results by zero, then restores the caller's environment. Single precision
// underflows easily, and x86 processors can take a hundred times as long for such numbers.
class ScopedFlushToZero {
 public:
  ScopedFlushToZero() {
#ifdef __x86_64__
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
#endif
  }

 private:
  ScopedFloatingPointEnv environment_;
};

}  // namespace solver_advisor::platform
