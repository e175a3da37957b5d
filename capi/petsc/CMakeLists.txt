# These C files compile quickly, and their static functions share names.
set(CMAKE_UNITY_BUILD OFF)

# The worker links these objects directly, to observe the backend and to share its BLAS state.
add_library(
  solver_advisor_petsc_objects OBJECT
  adapter.c aij_conversion.c baij_conversion.c call_stack.c capture.c elements.c fields.c matrices.c
  model_cache.c options.c probe.c problem_context.c registry.c runtime.c stored_context.c
  backend/backend.c backend/builders.c backend/decision_log.c backend/factor.c
  backend/grid_embedding.c backend/grid_pc.c backend/krylov.c backend/operators.c
  backend/p_multigrid.c backend/preconditioner.c backend/summary.c backend/tuning_cache.c
  backend/vectors.c
  blocks/aggregation.c blocks/ams.c blocks/attachments.c blocks/block_distribution.c
  blocks/block_matrix.c blocks/coarsening.c blocks/components.c blocks/constraints.c
  blocks/extraction.c blocks/ghosted_rows.c blocks/near_null_space.c blocks/schur.c
  blocks/schur_approximation.c
  ksp/interception.c ksp/pc_forwarding.c ksp/pc_ownership.c ksp/plugin.c ksp/queries.c
  ksp/report_only.c ksp/solve.c ksp/type.c ksp/view.c pc/factor_override.c pc/snapshot.c pc/type.c)
target_include_directories(solver_advisor_petsc_objects PUBLIC .)
target_link_libraries(solver_advisor_petsc_objects PUBLIC solver_advisor solver_advisor::host_petsc
                                                          ${CMAKE_DL_LIBS})

add_library(solver_advisor_petsc SHARED $<TARGET_OBJECTS:solver_advisor_petsc_objects>)
target_link_libraries(solver_advisor_petsc PUBLIC solver_advisor solver_advisor::host_petsc
                      PRIVATE ${CMAKE_DL_LIBS})
solver_advisor_export_only(solver_advisor_petsc ${api_export_map})
solver_advisor_publish(solver_advisor_petsc petsc)

if(NOT SOLVER_ADVISOR_SOLVES)
  return()
endif()

add_library(solver_advisor_petsc_system STATIC handle.cpp petsc_system.cpp)
target_include_directories(solver_advisor_petsc_system PUBLIC .. ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(solver_advisor_petsc_system PUBLIC solver_advisor_collect solver_advisor::host_petsc)

solver_advisor_add_module(solver_advisor_solver standalone/access.cpp standalone/csr_matrix.cpp
                          standalone/solver_module.cpp standalone/startup.cpp)
set_target_properties(solver_advisor_solver PROPERTIES UNITY_BUILD ON)
target_link_libraries(solver_advisor_solver PRIVATE solver_advisor_petsc_system solver_advisor_petsc)

add_library(solver_advisor_timed_solve STATIC timed_solve.cpp)
target_link_libraries(solver_advisor_timed_solve PUBLIC solver_advisor_petsc_system solver_advisor_petsc_objects)

add_executable(solver-advisor-petsc-worker worker_main.cpp)
target_link_libraries(solver-advisor-petsc-worker PRIVATE solver_advisor_timed_solve solver_advisor_spmv)
install(TARGETS solver-advisor-petsc-worker)
