#pragma once

// Initialises MPI and PETSc for an application that has not.
namespace solver_advisor::petsc {

// Initialises MPI with this process as the only rank, whichever launcher has started it. The
// environment and the signal handlers stay unchanged.
void initialise_single_process_mpi();

// Initialises PETSc without involving other ranks. MPI must be initialised.
void initialise_local_petsc();

}  // namespace solver_advisor::petsc
