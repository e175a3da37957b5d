solver_advisor_add_tests(
  api-tests
  SOURCES advice_test.cpp capture_test.cpp config_test.cpp diagnoses_test.cpp features_test.cpp
          guard_test.cpp guard_wrapper_test.cpp
          request_test.cpp spmv_test.cpp matrix_test.cpp table_test.cpp
  LINKS solver_advisor solver_advisor_collect GTest::gtest_main)

# SpmvApi.LoadsOneDnnOnFirstPrediction requires that the executable itself does not link oneDNN.
target_link_options(api-tests PRIVATE LINKER:--as-needed)

if(SOLVER_ADVISOR_SOLVES)
  solver_advisor_add_tests(solver-tests SOURCES solver_test.cpp LINKS solver_advisor Eigen3::Eigen GTest::gtest_main)
  # The tests read PETSc's headers only for the list of packages.
  target_include_directories(solver-tests SYSTEM PRIVATE ${PETSc_INCLUDE_DIRS} ${PROJECT_SOURCE_DIR}/capi)
  add_dependencies(solver-tests comma-locale solver_advisor_solver)
endif()
