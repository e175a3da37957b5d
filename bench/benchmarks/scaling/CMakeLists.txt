add_executable(record-scaling record_scaling.c mpi_counters.c systems.c)
target_compile_definitions(record-scaling PRIVATE _GNU_SOURCE)
target_link_libraries(record-scaling PRIVATE solver_advisor::petsc ${CMAKE_DL_LIBS} m)
# The shared libraries must find the executable's wrappers of MPI and PCSetUp().
set_target_properties(record-scaling PROPERTIES ENABLE_EXPORTS ON C_VISIBILITY_PRESET default)
# The macros of PETSc would rename the wrappers.
set_target_properties(record-scaling PROPERTIES UNITY_BUILD OFF)
solver_advisor_add_output_test(
  NAME bench-record-scaling
  COMMAND sh -c "rm -f counts.csv && \"$0\" -n 2 \"$1\" -table counts.csv -systems 2d:20 \
-configs cg-jacobi && cat counts.csv" ${MPIEXEC_EXECUTABLE} $<TARGET_FILE:record-scaling>
  # Each iteration sends one line of 20 values to the other rank.
  MATCHES "2d:20,cg-jacobi,2,400,1920,1,.*,1[.0-9]*,16[.0-9]+,3[.0-9]*")
set_tests_properties(
  bench-record-scaling
  PROPERTIES PROCESSORS 2 ENVIRONMENT
  "OMPI_ALLOW_RUN_AS_ROOT=1;OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1;OMPI_MCA_rmaps_base_oversubscribe=1")
