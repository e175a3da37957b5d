# The subcommands only call the libraries and format their results, so -O3 only lengthens the build.
add_compile_options($<$<CONFIG:Release>:-O1>)

add_library(solver_advisor_cli STATIC advice.cpp cache.cpp collect.cpp learning.cpp output.cpp
                                      run.cpp solve.cpp spmv.cpp report/matrix_report.cpp report/page.cpp
                                      report/plots.cpp report/report.cpp report/summary.cpp
                                      report/tables_report.cpp)
solver_advisor_use_precompiled_headers(solver_advisor_cli)
file(RELATIVE_PATH installed_library_directory ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(solver_advisor_cli PRIVATE SOLVER_ADVISOR_LIBRARY_DIRECTORY="${installed_library_directory}")
target_include_directories(solver_advisor_cli PUBLIC ..)
target_link_libraries(solver_advisor_cli PUBLIC solver_advisor_collect solver_advisor_train nlohmann_json::nlohmann_json)

add_executable(solver-advisor command_line.cpp main.cpp)
target_link_libraries(solver-advisor PRIVATE solver_advisor_cli CLI11::CLI11)
install(TARGETS solver-advisor)

# `evaluate` reads the training tables from share/ if it is given no TABLE argument.
if(SOLVER_ADVISOR_INSTALL_TABLES)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/bench/data/tables DESTINATION share/solver_advisor)
endif()
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/solver_advisor)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/bench/data/tables
     ${PROJECT_BINARY_DIR}/share/solver_advisor/tables SYMBOLIC)

if(SOLVER_ADVISOR_SOLVES)
  # The CLI reads PETSc's headers only for the list of packages. The worker executable links PETSc.
  target_include_directories(solver-advisor SYSTEM PRIVATE ${PETSc_INCLUDE_DIRS})
  target_compile_definitions(solver-advisor PRIVATE SOLVER_ADVISOR_HAS_PETSC)
  add_dependencies(solver-advisor solver-advisor-petsc-worker)
endif()
