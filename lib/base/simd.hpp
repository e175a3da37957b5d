#pragma once

// Compiles a function once per instruction set; the dynamic loader selects the version for the
// processor. The function must not throw or allocate, because GCC assumes that it is noexcept.
// Clang cannot clone templates, and ThreadSanitizer initialises after the ifunc resolvers run.
#if defined(__x86_64__) && defined(__GNUC__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define SOLVER_ADVISOR_VECTORISED \
  __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define SOLVER_ADVISOR_VECTORISED
#endif
