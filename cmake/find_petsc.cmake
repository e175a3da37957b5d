# Defines solver_advisor::host_petsc: PETSc and the MPI that it was built with.
# PETSC_DIR and PETSC_ARCH, as CMake or environment variables, restrict the search to one PETSc.

foreach(variable PETSC_DIR PETSC_ARCH)
  if(NOT DEFINED ${variable})
    set(${variable} "$ENV{${variable}}")
  endif()
endforeach()

set(petsc_module PETSc)
if(PETSC_DIR)
  set(petsc_module ${PETSC_DIR}/${PETSC_ARCH}/lib/pkgconfig/PETSc.pc)
  set(petsc_search_note " (PETSC_DIR and PETSC_ARCH point to ${petsc_module})")
endif()
# Otherwise pkg-config omits any directory that an environment module has added to CPATH.
set(ENV{PKG_CONFIG_ALLOW_SYSTEM_CFLAGS} 1)
set(ENV{PKG_CONFIG_ALLOW_SYSTEM_LIBS} 1)
pkg_check_modules(PETSc QUIET "${petsc_module}>=3.18")

set(petsc_mpi_found TRUE)
if(PETSc_FOUND AND NOT TARGET solver_advisor::host_petsc)
  add_library(solver_advisor::host_petsc INTERFACE IMPORTED)
  # The other flags in PETSc.pc are omitted, because they may be invalid for a Fortran compiler.
  target_include_directories(solver_advisor::host_petsc INTERFACE ${PETSc_INCLUDE_DIRS})
  target_link_libraries(solver_advisor::host_petsc INTERFACE ${PETSc_LINK_LIBRARIES})

  find_file(petsc_conf_header petscconf.h PATHS ${PETSc_INCLUDE_DIRS} NO_DEFAULT_PATH NO_CACHE)
  file(STRINGS ${petsc_conf_header} petsc_without_mpi REGEX "define PETSC_HAVE_MPIUNI")
  if(NOT petsc_without_mpi)
    pkg_get_variable(petsc_compiler ${petsc_module} ccompiler)
    if(NOT MPI_C_COMPILER AND IS_ABSOLUTE "${petsc_compiler}" AND EXISTS "${petsc_compiler}")
      set(MPI_C_COMPILER ${petsc_compiler})
    endif()
    find_package(MPI QUIET COMPONENTS C)
    set(petsc_mpi_found ${MPI_C_FOUND})
    target_link_libraries(solver_advisor::host_petsc INTERFACE MPI::MPI_C)
    target_compile_definitions(solver_advisor::host_petsc INTERFACE OMPI_SKIP_MPICXX
                                                                    MPICH_SKIP_MPICXX)
  endif()
endif()
