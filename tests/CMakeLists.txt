include(GoogleTest)

set(locale_directory ${CMAKE_CURRENT_BINARY_DIR}/locales)
add_custom_command(OUTPUT ${locale_directory}/de_DE/LC_NUMERIC COMMAND ${CMAKE_COMMAND} -E make_directory ${locale_directory}
                   COMMAND localedef -i de_DE -f ISO-8859-1 ${locale_directory}/de_DE)
add_custom_target(comma-locale ALL DEPENDS ${locale_directory}/de_DE/LC_NUMERIC)
add_compile_definitions($<$<COMPILE_LANGUAGE:CXX>:SOLVER_ADVISOR_LOCALES="${locale_directory}">)

set(mpi_test_environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
                         OMP_NUM_THREADS=1)

# Tests are compiled with -O0, because their compile time exceeds their run time.
file(CONFIGURE OUTPUT empty_main.cpp CONTENT "int main() {}\n")
add_executable(precompiled-test-headers ${CMAKE_CURRENT_BINARY_DIR}/empty_main.cpp)
target_compile_options(precompiled-test-headers PRIVATE -O0)
target_link_libraries(precompiled-test-headers PRIVATE GTest::gmock)
target_precompile_headers(precompiled-test-headers PRIVATE $<$<COMPILE_LANGUAGE:CXX>:${CMAKE_CURRENT_SOURCE_DIR}/precompiled.hpp>)

# Builds a GoogleTest executable from SOURCES and LINKS, without registering its tests.
function(solver_advisor_add_test_executable name)
  cmake_parse_arguments(TESTS "" "" "SOURCES;LINKS" ${ARGN})
  add_executable(${name} ${TESTS_SOURCES})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE solver_advisor_io GTest::gmock ${TESTS_LINKS})
  target_compile_definitions(
    ${name} PRIVATE SOLVER_ADVISOR_TABLES="${PROJECT_SOURCE_DIR}/bench/data/tables"
                    SOLVER_ADVISOR_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures"
                    SOLVER_ADVISOR_PROGRAMS="$<TARGET_FILE_DIR:solver-advisor>"
                    SOLVER_ADVISOR_LIBRARY="$<TARGET_FILE:solver_advisor>")
  target_compile_options(${name} PRIVATE -O0)
  target_precompile_headers(${name} REUSE_FROM precompiled-test-headers)
  # With -fopenmp, GCC rejects the precompiled header and parses its source instead.
  set_target_properties(${name} PROPERTIES PCH_WARN_INVALID OFF)
endfunction()

# Builds such an executable, and registers each of its cases as a test.
function(solver_advisor_add_tests name)
  solver_advisor_add_test_executable(${name} ${ARGN})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300)
endfunction()

foreach(directory ${SOLVER_ADVISOR_LIBRARIES} capi host cli)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${directory}/CMakeLists.txt)
    add_subdirectory(${directory})
  endif()
endforeach()
if(SOLVER_ADVISOR_SOLVES)
  add_subdirectory(petsc)
endif()

if(SOLVER_ADVISOR_FORTRAN)
  add_subdirectory(fortran)
endif()
if(TARGET solver_advisor_python)
  add_subdirectory(python)
endif()

add_test(NAME abi-agrees COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/abi/check $<TARGET_FILE_DIR:solver_advisor> agree)
set_tests_properties(abi-agrees PROPERTIES ENVIRONMENT CC=${CMAKE_C_COMPILER})

# Only the fuzz preset links the fuzzer; other builds check that it compiles.
if(CMAKE_CXX_FLAGS MATCHES fuzzer)
  add_executable(fuzz-readers fuzz/readers.cpp)
  target_link_options(fuzz-readers PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzz-readers OBJECT fuzz/readers.cpp)
endif()
target_link_libraries(fuzz-readers PRIVATE solver_advisor_collect)
target_compile_definitions(fuzz-readers PRIVATE SOLVER_ADVISOR_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")

add_test(
  NAME installed-package
  COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DSOURCE=${PROJECT_SOURCE_DIR}
          -DCPACK=${CMAKE_CPACK_COMMAND} -DGENERATOR=${CMAKE_GENERATOR} -DLIBDIR=${CMAKE_INSTALL_LIBDIR}
          -DC_COMPILER=${CMAKE_C_COMPILER} "-DPREFIXES=${CMAKE_PREFIX_PATH}"
          -DFORTRAN_COMPILER=${CMAKE_Fortran_COMPILER} -DSOLVES=${SOLVER_ADVISOR_SOLVES}
          -DPYTHON=$<$<TARGET_EXISTS:solver_advisor_python>:${Python_EXECUTABLE}>
          -DINSTALL_TABLES=${SOLVER_ADVISOR_INSTALL_TABLES} -P ${CMAKE_CURRENT_SOURCE_DIR}/install/check.cmake)

if(SOLVER_ADVISOR_SOLVES AND TARGET plume)
  solver_advisor_add_output_test(NAME plume COMMAND plume -n 20 MATCHES "mean temperature")
  # Version 0.5.0 wrote this log with -advisor_method paper, so its choice is not the default one.
  solver_advisor_add_output_test(
    NAME released-decision-log-replays
    COMMAND plume -n 20 -steps 3 -dll_append $<TARGET_FILE:solver_advisor_petsc> -ksp_type advisor
            -advisor_replay ${CMAKE_CURRENT_SOURCE_DIR}/fixtures/format-1.log -advisor_log /dev/stdout
    MATCHES "1 0 set_up lu-amd .* 2 0 reuse lu-amd .* 2 2 refresh lu-amd .* 3 1 done lu-amd ")

  # The runner preloads a library that it compiles against pkg-config's default PETSc.
  find_package(Python3 3.10 QUIET)
  if(Python3_FOUND AND NOT PETSC_DIR AND NOT CMAKE_C_FLAGS MATCHES sanitize)
    add_test(NAME bench-applications
             COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/bench/applications_test.py)
    set_property(TEST bench-applications PROPERTY ENVIRONMENT
                 PLUME=$<TARGET_FILE:plume> PLUG_IN=$<TARGET_FILE:solver_advisor_petsc>
                 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1)
  endif()

  file(GLOB pages ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md ${PROJECT_SOURCE_DIR}/docs/hosts/*.md)
  foreach(page ${pages})
    file(STRINGS ${page} code_fences REGEX "^```")
    if(NOT code_fences)
      continue()
    endif()
    cmake_path(GET page STEM name)
    add_test(NAME snippets-${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/docs/snippets ${PROJECT_BINARY_DIR} ${page})
  endforeach()
endif()
