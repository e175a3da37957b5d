solver_advisor_add_tests(
  model-tests
  SOURCES model_test.cpp
  LINKS solver_advisor_model GTest::gtest_main)
