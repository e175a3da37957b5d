add_executable(first-advice first_advice.c)
target_include_directories(first-advice PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(first-advice PRIVATE ${CMAKE_DL_LIBS})

add_executable(speed api_calls.cpp file_reading.cpp from_fortran.f90 main.cpp petsc_features.cpp
                     ${PROJECT_SOURCE_DIR}/tests/host/allocation_tracker.cpp)
target_include_directories(speed PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(speed PRIVATE solver_advisor_grid_problems solver_advisor_petsc_system
                                    solver_advisor::petsc solver_advisor::fortran)
target_compile_definitions(
  speed PRIVATE SOLVER_ADVISOR_PROGRAM="$<TARGET_FILE:solver-advisor>"
                SOLVER_ADVISOR_LIBRARY="$<TARGET_FILE:solver_advisor>"
                SOLVER_ADVISOR_FIRST_ADVICE="$<TARGET_FILE:first-advice>"
                SOLVER_ADVISOR_MATRIX="${PROJECT_SOURCE_DIR}/examples/data/poisson.mtx")
add_dependencies(speed first-advice solver-advisor)
solver_advisor_add_output_test(
  NAME bench-speed
  COMMAND speed 1e4
  MATCHES "first advice . [1-9]")
