# This project fetches solver-advisor from the git URL in REPOSITORY.
cmake_minimum_required(VERSION 4.4)
project(consumer LANGUAGES C CXX Fortran)

include(FetchContent)
FetchContent_Declare(solver_advisor GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${COMMIT})
FetchContent_MakeAvailable(solver_advisor)
find_package(Eigen3 REQUIRED NO_MODULE)

foreach(language c cpp f90)
  add_executable(solve-${language} ${solver_advisor_SOURCE_DIR}/examples/solve.${language})
endforeach()
target_link_libraries(solve-c PRIVATE solver_advisor::solver_advisor)
target_link_libraries(solve-cpp PRIVATE solver_advisor::solver_advisor Eigen3::Eigen)
target_link_libraries(solve-f90 PRIVATE solver_advisor::fortran)
