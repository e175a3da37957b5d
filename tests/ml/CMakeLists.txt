solver_advisor_add_tests(
  ml-tests
  SOURCES ml_test.cpp
  LINKS solver_advisor_ml GTest::gtest_main)
