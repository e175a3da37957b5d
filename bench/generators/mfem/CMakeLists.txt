# This is a separate project, because MFEM's MPI and hypre may differ from PETSc's.
cmake_minimum_required(VERSION 4.4)
project(solver_advisor_elements LANGUAGES C CXX)

find_package(MPI REQUIRED COMPONENTS C)
find_library(MFEM_LIBRARY mfem REQUIRED)
find_library(HYPRE_LIBRARY HYPRE REQUIRED)
find_path(MFEM_HEADERS mfem.hpp REQUIRED)

add_executable(generate-elements generate_elements.cpp problems.cpp)
target_compile_features(generate-elements PRIVATE cxx_std_23)
target_compile_options(generate-elements PRIVATE -O2 -Wall -Wextra)
target_include_directories(generate-elements PRIVATE ../../../lib)
target_include_directories(generate-elements SYSTEM PRIVATE ${MFEM_HEADERS})
target_link_libraries(generate-elements PRIVATE ${MFEM_LIBRARY} ${HYPRE_LIBRARY} MPI::MPI_C)
