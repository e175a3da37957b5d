set(CMAKE_Fortran_MODULE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
set(module_install_directory ${CMAKE_INSTALL_INCLUDEDIR}/solver_advisor)

# This library is static, so that the shared libraries do not depend on the Fortran runtime.
add_library(solver_advisor_fortran STATIC solver_advisor.f90 solver_advisor_adaptive.f90
                                          solver_advisor_distributed.f90 solver_advisor_learn.f90)
target_link_libraries(solver_advisor_fortran PUBLIC solver_advisor)
target_include_directories(
  solver_advisor_fortran PUBLIC $<BUILD_INTERFACE:${CMAKE_Fortran_MODULE_DIRECTORY}>
                                $<INSTALL_INTERFACE:${module_install_directory}>)
target_compile_options(solver_advisor_fortran
                       PRIVATE "$<$<Fortran_COMPILER_ID:GNU>:-std=f2008;-Wall;-Wextra>")
solver_advisor_publish(solver_advisor_fortran fortran)

if(SOLVER_ADVISOR_SOLVES)
  # PETSc may have no Fortran modules, or ones from another compiler.
  include(CheckSourceCompiles)
  set(CMAKE_REQUIRED_INCLUDES ${PETSc_INCLUDE_DIRS})
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  check_source_compiles(Fortran "program check\nuse petscksp, only: tKSP\nend program"
                        SOLVER_ADVISOR_PETSC_MODULES_USABLE SRC_EXT f90)
endif()
if(SOLVER_ADVISOR_SOLVES AND SOLVER_ADVISOR_PETSC_MODULES_USABLE)
  add_library(solver_advisor_petsc_fortran STATIC solver_advisor_petsc.f90)
  target_link_libraries(solver_advisor_petsc_fortran PUBLIC solver_advisor_fortran
                                                            solver_advisor_petsc)
  solver_advisor_publish(solver_advisor_petsc_fortran petsc_fortran)

  # The tutorial's program. PETSc's macros expand to long lines.
  add_executable(plume ${PROJECT_SOURCE_DIR}/examples/plume.F90)
  target_link_libraries(plume PRIVATE solver_advisor::host_petsc)
  target_compile_options(plume PRIVATE $<$<Fortran_COMPILER_ID:GNU>:-ffree-line-length-none>)
  install(TARGETS plume)
endif()

# A .mod file is specific to one compiler, so the sources are installed too.
install(DIRECTORY ${CMAKE_Fortran_MODULE_DIRECTORY}/ DESTINATION ${module_install_directory})
file(GLOB sources *.f90 *.inc)
install(FILES ${sources} DESTINATION ${module_install_directory})
