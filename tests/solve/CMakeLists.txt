solver_advisor_add_tests(
  solve-tests
  SOURCES convergence_criterion_test.cpp convergence_rate_test.cpp decision_coordinator_test.cpp
          decision_log_test.cpp fallback_policy_test.cpp memory_policy_test.cpp reuse_policy_test.cpp
          solution_verifier_test.cpp solve_policy_test.cpp trial_policy_test.cpp tuning_cache_test.cpp
  LINKS solver_advisor_solve GTest::gtest_main)

# thread_ranks.hpp uses the C declaration of a communicator.
target_include_directories(solve-tests PRIVATE ${PROJECT_SOURCE_DIR}/include)
