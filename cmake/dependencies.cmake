# Searches for all dependencies before failing, so that one message lists every missing one.

set(missing_packages "")
macro(solver_advisor_require found_variable description debian_package conda_package)
  if(NOT ${found_variable})
    string(APPEND missing_packages "\n  ${description} (Debian: ${debian_package}; conda-forge: ${conda_package})")
  endif()
endmacro()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
# No version is requested, because requesting 3.4 would reject Eigen 5.
find_package(Eigen3 QUIET NO_MODULE)
find_package(ZLIB QUIET)
find_package(nlohmann_json QUIET)
find_package(CLI11 QUIET)
find_package(OpenMP QUIET COMPONENTS CXX)
find_package(dnnl QUIET CONFIG)
# Debian's CMake package of xgboost fails without the xgboost program.
pkg_check_modules(xgboost QUIET IMPORTED_TARGET xgboost)
solver_advisor_require(Eigen3_FOUND Eigen libeigen3-dev eigen)
solver_advisor_require(ZLIB_FOUND zlib zlib1g-dev zlib)
solver_advisor_require(nlohmann_json_FOUND "nlohmann JSON" nlohmann-json3-dev nlohmann_json)
solver_advisor_require(CLI11_FOUND CLI11 libcli11-dev cli11)
solver_advisor_require(OpenMP_CXX_FOUND "the compiler's OpenMP" g++ gxx)
solver_advisor_require(dnnl_FOUND oneDNN "libdnnl-dev ocl-icd-opencl-dev" onednn)
solver_advisor_require(xgboost_FOUND xgboost libxgboost-dev libxgboost)

if(SOLVER_ADVISOR_FORTRAN)
  include(CheckLanguage)
  check_language(Fortran)
  solver_advisor_require(CMAKE_Fortran_COMPILER "a Fortran compiler, or -DSOLVER_ADVISOR_FORTRAN=OFF"
                         gfortran gfortran)
  if(CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
  else()
    unset(CMAKE_Fortran_COMPILER CACHE)
  endif()
endif()

if(SOLVER_ADVISOR_PETSC)
  include(${CMAKE_CURRENT_LIST_DIR}/find_petsc.cmake)
  solver_advisor_require(
    PETSc_FOUND "PETSc 3.18 or later${petsc_search_note}, or -DSOLVER_ADVISOR_PETSC=OFF"
    libpetsc-real-dev petsc)
  solver_advisor_require(petsc_mpi_found "the MPI that PETSc was built with" mpi-default-dev mpich)
  # Unless PetscScalar is a real double, only the adapter is built, and it reports that error.
  if(PETSc_FOUND)
    file(STRINGS ${petsc_conf_header} unsupported_scalar_macros REGEX "define PETSC_USE_(COMPLEX|REAL_SINGLE|REAL___)")
    if(NOT unsupported_scalar_macros)
      set(SOLVER_ADVISOR_SOLVES ON)
    endif()
  endif()
endif()

if(SOLVER_ADVISOR_PYTHON)
  find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
  if(Python_FOUND)
    # Only its headers are needed.
    set(PYBIND11_NOPYTHON ON)
    find_package(pybind11 2.10 QUIET CONFIG)
  endif()
  if(NOT SOLVER_ADVISOR_PYTHON STREQUAL AUTO)
    solver_advisor_require(pybind11_FOUND "Python 3.10 or later with its headers, and pybind11"
                           "python3-dev pybind11-dev" "python pybind11")
  endif()
  set(SOLVER_ADVISOR_BUILDS_PYTHON ${pybind11_FOUND})
endif()

if(SOLVER_ADVISOR_TESTS)
  find_package(GTest QUIET CONFIG)
  find_package(benchmark QUIET)
  find_library(SVM_LIBRARY svm)
  find_path(SVM_HEADERS svm.h PATH_SUFFIXES libsvm)
  solver_advisor_require(SVM_LIBRARY LIBSVM libsvm-dev libsvm)
  solver_advisor_require(GTest_FOUND GoogleTest "libgtest-dev libgmock-dev" gtest)
  solver_advisor_require(benchmark_FOUND "Google Benchmark" libbenchmark-dev benchmark)
endif()

if(missing_packages)
  message(FATAL_ERROR "Missing dependencies:${missing_packages}\nAdd their prefixes to CMAKE_PREFIX_PATH. "
                      "Without root, `conda env create -f environment.yml` installs all of them.")
endif()
