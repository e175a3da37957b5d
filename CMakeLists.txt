cmake_minimum_required(VERSION 4.4)
project(
  solver_advisor
  VERSION 0.10.0
  DESCRIPTION "Selects the fastest PETSc solver and preconditioner for a sparse matrix"
  LANGUAGES C CXX)

option(SOLVER_ADVISOR_PETSC "Build the PETSc adapter and the CLI commands that solve" ON)
option(SOLVER_ADVISOR_FORTRAN "Build the Fortran module" ON)
set(SOLVER_ADVISOR_PYTHON AUTO CACHE STRING "Build the Python package: ON, OFF, or AUTO if its dependencies exist")
option(SOLVER_ADVISOR_STATIC "Also build the core as a static library" OFF)
option(SOLVER_ADVISOR_STATIC_LIBSTDCXX "Link a private libstdc++ into the shared libraries" ON)
option(SOLVER_ADVISOR_INSTALL_TABLES "Install the training tables of the built-in model" OFF)
option(SOLVER_ADVISOR_TESTS "Build the tests, examples and benchmarks" OFF)
option(SOLVER_ADVISOR_WERROR "Treat compiler warnings as errors" OFF)

include(GNUInstallDirs)
include(cmake/settings.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(lib)
add_subdirectory(capi)
include(cmake/install.cmake)

if(SOLVER_ADVISOR_TESTS)
  enable_testing()
  include(examples/output_test.cmake)
  add_subdirectory(bench)
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
