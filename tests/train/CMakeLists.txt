solver_advisor_add_tests(
  train-tests
  SOURCES adaptation_test.cpp cross_validation_test.cpp evaluation_test.cpp recommendation_test.cpp
          scoring_test.cpp sequence_cost_test.cpp training_test.cpp work_training_test.cpp
  LINKS solver_advisor_train GTest::gtest_main)
