add_executable(plain-application plain_application.c)
target_link_libraries(plain-application PRIVATE solver_advisor::host_petsc)
add_library(other-version MODULE other_version.c)
target_link_libraries(other-version PRIVATE solver_advisor::host_petsc)
add_library(other-petsc MODULE other_petsc.c)
solver_advisor_add_tests(petsc-tests SOURCES adapter_test.cpp
                         LINKS solver_advisor::petsc solver_advisor_spmv
                               solver_advisor_petsc_system)

# These tests call the adapter's internal functions, which the shared library does not export.
solver_advisor_add_tests(petsc-backend-tests
                         SOURCES builders_test.cpp main.cpp problem_context_test.cpp timed_solve_test.cpp
                         LINKS solver_advisor_timed_solve)

# Each rank count is one CTest test, because starting MPI takes longer than most test cases.
solver_advisor_add_test_executable(
  ksp-tests
  SOURCES adaptive_solve_test.cpp capture_test.cpp drop_in_test.cpp grid_test.cpp ksp_test.cpp main.cpp
          model_cache_test.cpp pinned_config_test.cpp property_test.cpp singular_test.cpp
          p_multigrid_test.cpp pc_type_test.cpp guess_projection_test.cpp structured_problems_test.cpp
  LINKS solver_advisor::petsc solver_advisor_grid_problems solver_advisor_petsc_system solver_advisor_solve)
add_dependencies(ksp-tests comma-locale)
execute_process(COMMAND ${MPIEXEC_EXECUTABLE} --version OUTPUT_VARIABLE launcher_version ERROR_QUIET)
cmake_host_system_information(RESULT core_count QUERY NUMBER_OF_LOGICAL_CORES)
function(solver_advisor_add_ksp_test name rank_count filter)
  # MPICH's ranks never yield, so oversubscribing the cores would take hours.
  if(rank_count GREATER core_count AND NOT launcher_version MATCHES "Open")
    return()
  endif()
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} -n ${rank_count} $<TARGET_FILE:ksp-tests>
                                --gtest_filter=${filter})
  set_tests_properties(
    ${name}
    PROPERTIES TIMEOUT 600 PROCESSORS ${rank_count} FAIL_REGULAR_EXPRESSION "Running 0 tests" ENVIRONMENT "${mpi_test_environment}")
endfunction()
# 3 ranks have an empty one, 4 divide a grid along two axes, and 8 along three.
foreach(rank_count 1 2 3 4 8)
  solver_advisor_add_ksp_test(ksp-on-${rank_count}-ranks ${rank_count} -IsolatedProcessTest.*:PropertyTest.*)
endforeach()
foreach(rank_count 1 2)
  solver_advisor_add_ksp_test(ksp-on-${rank_count}-ranks-against-the-default ${rank_count} PropertyTest.*)
  solver_advisor_add_ksp_test(ksp-on-${rank_count}-ranks-nesting-counter ${rank_count} IsolatedProcessTest.*Counter*)
endforeach()
solver_advisor_add_ksp_test(ksp-on-1-ranks-address-space 1 IsolatedProcessTest.*AddressSpace*)

add_executable(solver-application solver_application.c)
target_link_libraries(solver-application PRIVATE solver_advisor solver_advisor::host_petsc)
set(command ${MPIEXEC_EXECUTABLE} -n 2 $<TARGET_FILE:solver-application>)
solver_advisor_add_output_test(NAME solver-in-an-mpi-application COMMAND ${command}
                               MATCHES "^x = 4 3.solver_advisor_solver_solve: the application has finalised MPI")
solver_advisor_add_output_test(NAME solver-in-a-petsc-application COMMAND ${command} petsc -ksp_max_it 0 -options_left 0
                               MATCHES "^x = 4 3.*PetscFinalize.. has invalidated.*x = 4 3.*has finalised MPI")
set_tests_properties(solver-in-an-mpi-application solver-in-a-petsc-application
                     PROPERTIES TIMEOUT 120 ENVIRONMENT "${mpi_test_environment}")
