# No generator is timed, so -O3 would only lengthen the build.
add_compile_options($<$<CONFIG:Release>:-O1>)

add_library(solver_advisor_grid_problems STATIC grid_operators.cpp grid_problems.cpp
                                                diffusion_variants.cpp)
target_include_directories(solver_advisor_grid_problems PUBLIC .)
target_link_libraries(solver_advisor_grid_problems PUBLIC solver_advisor_sparse Eigen3::Eigen)

add_executable(generate-grids generate_grids.cpp)
target_link_libraries(generate-grids PRIVATE solver_advisor_grid_problems solver_advisor_io
                                             CLI11::CLI11)

add_executable(generate-applications generate_applications.cpp graphs.cpp mesh_problems.cpp
                                     network_problems.cpp)
target_link_libraries(generate-applications PRIVATE solver_advisor_grid_problems solver_advisor_io
                                                    CLI11::CLI11)

add_executable(generate-relatives generate_relatives.cpp)
target_link_libraries(generate-relatives PRIVATE solver_advisor_dataset CLI11::CLI11)

# Optimising CLI11 dominates the compile time of a driver, whose work is done in libraries.
set_property(SOURCE generate_applications.cpp generate_grids.cpp generate_relatives.cpp PROPERTY COMPILE_OPTIONS -O0)
