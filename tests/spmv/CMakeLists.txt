solver_advisor_add_tests(
  spmv-tests
  SOURCES paper_networks_test.cpp predictor_test.cpp sample_test.cpp
  LINKS solver_advisor_spmv OpenMP::OpenMP_CXX GTest::gtest_main)
