add_executable(spmv-study accuracy.cpp baselines.cpp block_sizes.cpp corpus.cpp figure.cpp main.cpp
                          migration.cpp scores.cpp timings.cpp)
target_link_libraries(spmv-study PRIVATE solver_advisor_cli CLI11::CLI11)
solver_advisor_use_precompiled_headers(spmv-study)
add_dependencies(spmv-study solver-advisor-petsc-worker)

add_executable(spmv-cost cost.cpp)
target_link_libraries(spmv-cost PRIVATE solver_advisor_spmv solver_advisor_petsc_system
                                        solver_advisor::petsc benchmark::benchmark)
solver_advisor_add_output_test(NAME bench-spmv-cost COMMAND spmv-cost --benchmark_filter=entries/100/
                               MATCHES "cold_spmvs=[1-9]")

# Optimising CLI11 dominates the compile time of a driver, whose work is done in libraries.
set_property(SOURCE main.cpp PROPERTY COMPILE_OPTIONS -O0)
