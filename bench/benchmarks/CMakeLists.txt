add_executable(paper-tables paper_tables.cpp)
target_include_directories(paper-tables SYSTEM PRIVATE ${SVM_HEADERS})
target_link_libraries(paper-tables PRIVATE solver_advisor_train ${SVM_LIBRARY} CLI11::CLI11)
solver_advisor_add_output_test(
  NAME bench-paper-tables
  COMMAND paper-tables ${PROJECT_SOURCE_DIR}/bench/data/tables/real-1.csv --splits 1
  MATCHES "Table V.*SVM +[0-9]")

if(SOLVER_ADVISOR_SOLVES AND SOLVER_ADVISOR_FORTRAN)
  add_subdirectory(speed)
endif()
if(SOLVER_ADVISOR_SOLVES)
  add_executable(whole-solves whole_solves.cpp)
  target_link_libraries(whole-solves PRIVATE solver_advisor_cli CLI11::CLI11)
  add_executable(sequences sequences.cpp)
  target_link_libraries(sequences PRIVATE solver_advisor_petsc_system solver_advisor::petsc)
  solver_advisor_add_output_test(
    NAME bench-sequences
    COMMAND sequences 3 12
    MATCHES "3D, conductivity 1 to 2 "
    REJECTS "inf")
  add_subdirectory(scaling)
  add_subdirectory(spmv)
endif()

# Optimising CLI11 dominates the compile time of a driver, whose work is done in libraries.
set_property(SOURCE paper_tables.cpp whole_solves.cpp PROPERTY COMPILE_OPTIONS -O0)

if(SOLVER_ADVISOR_SOLVES AND SOLVER_ADVISOR_FORTRAN)
  add_executable(binding-overhead bindings/main.cpp bindings/solve.f90)
  target_link_libraries(binding-overhead PRIVATE solver_advisor::fortran solver_advisor::petsc solver_advisor_petsc_system Eigen3::Eigen)
endif()
