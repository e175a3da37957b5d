solver_advisor_add_tests(
  config-tests
  SOURCES custom_candidates_test.cpp solver_config_test.cpp variants_test.cpp
  LINKS solver_advisor_config GTest::gtest_main)
