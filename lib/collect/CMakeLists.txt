# These files mostly wait for the worker, so -O3 would only lengthen the build.
add_compile_options($<$<CONFIG:Release>:-O1>)

solver_advisor_add_library(
  collect
  SOURCES active_sampler.cpp budgeted_collection.cpp candidate_selection.cpp capture.cpp
          collection.cpp collector.cpp exhaustive_collection.cpp launcher.cpp partition.cpp
          solver_process.cpp supervised_solve.cpp system_input.cpp
          time_limit_policy.cpp timed_advice.cpp timed_system.cpp timing_protocol.cpp
          worker_process.cpp
  MODULE_SOURCES spmv_timing.cpp
  LINKS solver_advisor_dataset solver_advisor_solve)

if(NOT MPIEXEC_EXECUTABLE)
  set(MPIEXEC_EXECUTABLE mpiexec)
endif()
set_property(SOURCE worker_process.cpp PROPERTY COMPILE_DEFINITIONS
                                                SOLVER_ADVISOR_MPIEXEC="${MPIEXEC_EXECUTABLE}")
