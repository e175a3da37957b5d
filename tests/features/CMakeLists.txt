solver_advisor_add_tests(
  features-tests
  SOURCES advanced_test.cpp breadth_first_search_test.cpp diagnoses_test.cpp extract_test.cpp
          fill_test.cpp hints_test.cpp
  LINKS solver_advisor_features solver_advisor_grid_problems GTest::gtest_main)
