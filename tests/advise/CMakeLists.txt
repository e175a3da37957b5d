solver_advisor_add_tests(
  advise-tests
  SOURCES advisor_test.cpp rank_scaling_test.cpp shipped_model_test.cpp
  LINKS solver_advisor_advise solver_advisor_train solver_advisor_grid_problems GTest::gtest_main)
