solver_advisor_add_tests(
  platform-tests
  SOURCES floating_point_test.cpp memory_test.cpp
  LINKS solver_advisor_platform GTest::gtest_main)
