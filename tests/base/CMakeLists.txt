solver_advisor_add_tests(
  base-tests
  SOURCES communicator_test.cpp statistics_test.cpp text_test.cpp
  LINKS solver_advisor_base GTest::gtest_main)
