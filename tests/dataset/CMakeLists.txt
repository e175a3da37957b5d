solver_advisor_add_tests(
  dataset-tests
  SOURCES corpus_test.cpp dataset_test.cpp history_test.cpp measurement_test.cpp tables_test.cpp
  LINKS solver_advisor_dataset GTest::gtest_main)
