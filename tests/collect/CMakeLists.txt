solver_advisor_add_tests(
  collect-tests
  SOURCES active_sampler_test.cpp candidate_selection_test.cpp capture_test.cpp launcher_test.cpp
          partition_test.cpp time_limit_policy_test.cpp
  LINKS solver_advisor_collect GTest::gtest_main)
