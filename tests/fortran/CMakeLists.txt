set(CMAKE_Fortran_MODULE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_compile_options("$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-ffpe-trap=invalid,zero,overflow>")
add_library(fortran-expectations STATIC expectations.f90)
target_link_libraries(fortran-expectations PUBLIC solver_advisor::fortran)

add_executable(fortran-tests module_test.f90)
target_link_libraries(fortran-tests PRIVATE fortran-expectations)
add_test(NAME fortran-module COMMAND fortran-tests)

if(SOLVER_ADVISOR_SOLVES)
  add_executable(fortran-solver-tests solver_test.f90)
  target_link_libraries(fortran-solver-tests PRIVATE fortran-expectations)
  add_test(NAME fortran-solver COMMAND fortran-solver-tests)

  add_executable(fortran-adaptive-tests adaptive_test.f90 mpi_operations.c)
  target_link_libraries(fortran-adaptive-tests PRIVATE fortran-expectations solver_advisor::host_petsc)
  add_test(NAME fortran-adaptive-solver COMMAND ${MPIEXEC_EXECUTABLE} -n 2 $<TARGET_FILE:fortran-adaptive-tests>)
  set_tests_properties(fortran-adaptive-solver PROPERTIES TIMEOUT 120 ENVIRONMENT "${mpi_test_environment}")
endif()
