/* The solver packages of the PETSc build, which are known without loading its library. */
#ifndef SOLVER_ADVISOR_PETSC_PACKAGES_H
#define SOLVER_ADVISOR_PETSC_PACKAGES_H

#include <petscconf.h>

static const char solver_advisor_petsc_packages[] =
    ""
#ifdef PETSC_HAVE_HYPRE
    " hypre"
#endif
#ifdef PETSC_HAVE_MUMPS
    " mumps"
#endif
#ifdef PETSC_HAVE_SUITESPARSE
    " suitesparse"
#endif
#ifdef PETSC_HAVE_SUPERLU
    " superlu"
#endif
#ifdef PETSC_HAVE_SUPERLU_DIST
    " superlu_dist"
#endif
    ;

#endif
