# Packages the build with CPack, extracts it outside the checkout, and builds and runs the examples
# against the extracted package.

function(run_command)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${work_directory} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

execute_process(COMMAND mktemp -d OUTPUT_VARIABLE work_directory OUTPUT_STRIP_TRAILING_WHITESPACE
                COMMAND_ERROR_IS_FATAL ANY)
file(COPY ${SOURCE}/examples/ DESTINATION ${work_directory}/source)
run_command(${CPACK} --config ${BUILD}/CPackConfig.cmake -D CPACK_PACKAGE_FILE_NAME=package)
run_command(${CMAKE_COMMAND} -E tar xf package.tar.gz)
file(RENAME ${work_directory}/package ${work_directory}/relocated)
if(NOT INSTALL_TABLES AND EXISTS ${work_directory}/relocated/share/solver_advisor/tables)
  message(FATAL_ERROR "The package contains the tables, but SOLVER_ADVISOR_INSTALL_TABLES is OFF.")
endif()
run_command(${work_directory}/relocated/bin/solver-advisor advise source/data/poisson.mtx)

run_command(${CMAKE_COMMAND} -S ${work_directory}/source -B ${work_directory}/examples -G ${GENERATOR}
    -Dsolver_advisor_ROOT=${work_directory}/relocated "-DCMAKE_PREFIX_PATH=${PREFIXES}")
run_command(${CMAKE_COMMAND} --build ${work_directory}/examples)
run_command(${CMAKE_CTEST_COMMAND} --test-dir ${work_directory}/examples --output-on-failure --no-tests=error)

set(library_directory ${work_directory}/relocated/${LIBDIR})
set(ENV{PKG_CONFIG_PATH} ${library_directory}/pkgconfig)
# The remaining arguments are the compiler and its inputs.
function(build_with_pkg_config package)
  execute_process(COMMAND pkg-config --cflags --libs ${package} OUTPUT_VARIABLE flags COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(flags UNIX_COMMAND ${flags})
  run_command(${ARGN} ${flags} -Wl,-rpath,${library_directory} -o ${work_directory}/program)
  run_command(${work_directory}/program)
endfunction()
set(example advise)
if(SOLVES)
  set(example solve)
endif()
build_with_pkg_config(solver_advisor ${C_COMPILER} -std=c99 -pedantic-errors source/${example}.c)
if(FORTRAN_COMPILER)
  build_with_pkg_config(solver_advisor_fortran ${FORTRAN_COMPILER} source/${example}.f90)
endif()

file(GLOB site_packages ${library_directory}/python*/site-packages)
if(PYTHON AND SOLVES)
  run_command(${CMAKE_COMMAND} -E env PYTHONPATH=${site_packages} ${PYTHON} source/scipy_solve.py)
endif()
if(EXISTS ${BUILD}/bin/plume)
  run_command(relocated/bin/solver-advisor run -- relocated/bin/plume -n 12 -steps 2)
endif()
file(REMOVE_RECURSE ${work_directory})
