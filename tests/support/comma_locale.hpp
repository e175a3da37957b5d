#pragma once

#include <cstdlib>
#include <locale>

namespace solver_advisor::test {

// Sets the global C and C++ locales to de_DE, which has a decimal comma. The build compiles that
// locale.
struct ScopedCommaLocale {
  ScopedCommaLocale() {
    setenv("LOCPATH", SOLVER_ADVISOR_LOCALES, 1);
    std::locale::global(std::locale("de_DE"));
  }
  ScopedCommaLocale(const ScopedCommaLocale&) = delete;
  ScopedCommaLocale& operator=(const ScopedCommaLocale&) = delete;
  ~ScopedCommaLocale() { std::locale::global(std::locale::classic()); }
};

}  // namespace solver_advisor::test
