#include "platform/floating_point.hpp"

#include <gtest/gtest.h>

namespace solver_advisor::platform {
namespace {

TEST(ScopedFloatingPointEnv, RestoresRoundingMode) {
  const ScopedFloatingPointEnv test_environment;
  std::fesetround(FE_UPWARD);
  {
    const ScopedFloatingPointEnv environment;
    EXPECT_EQ(std::fegetround(), FE_TONEAREST);
  }
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
}

TEST(ScopedFloatingPointEnv, DiscardsExceptionFlags) {
  const ScopedFloatingPointEnv test_environment;
  {
    const ScopedFloatingPointEnv environment;
    std::feraiseexcept(FE_INVALID);
  }
  EXPECT_EQ(std::fetestexcept(FE_INVALID), 0);
}

}  // namespace
}  // namespace solver_advisor::platform
