solver_advisor_add_tests(cli-tests SOURCES advice_test.cpp command_line_test.cpp files_test.cpp spmv_test.cpp
                         LINKS solver_advisor_collect solver_advisor_train
                               nlohmann_json::nlohmann_json GTest::gtest_main)

if(SOLVER_ADVISOR_SOLVES)
  target_sources(cli-tests PRIVATE collect_test.cpp custom_model_test.cpp petsc_application_test.cpp
                                   report_test.cpp run_test.cpp solve_files_test.cpp solve_test.cpp)
  target_compile_definitions(
    cli-tests PRIVATE SOLVER_ADVISOR_HAS_PETSC SOLVER_ADVISOR_PLUG_IN="$<TARGET_FILE:solver_advisor_petsc>"
                      SOLVER_ADVISOR_OTHER_VERSION="$<TARGET_FILE:other-version>")
endif()
