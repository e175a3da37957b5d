solver_advisor_add_tests(
  sparse-tests
  SOURCES linear_system_test.cpp matrix_test.cpp residual_test.cpp
  LINKS solver_advisor_sparse GTest::gtest_main)
