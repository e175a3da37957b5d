solver_advisor_add_tests(
  cnn-tests
  SOURCES network_test.cpp
  LINKS solver_advisor_cnn OpenMP::OpenMP_CXX GTest::gtest_main)
