solver_advisor_add_tests(
  io-tests
  SOURCES csv_test.cpp matrix_file_test.cpp petsc_triangle_test.cpp vector_file_test.cpp
  LINKS solver_advisor_io ZLIB::ZLIB GTest::gtest_main)
