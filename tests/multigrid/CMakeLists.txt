solver_advisor_add_tests(multigrid-tests SOURCES grid_multigrid_test.cpp
                         LINKS solver_advisor solver_advisor_multigrid GTest::gtest_main)
