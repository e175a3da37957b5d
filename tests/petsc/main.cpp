// The entry point of the tests that need PETSc initialised and the KSP type registered.

#include <gtest/gtest.h>
#include <solver_advisor/petsc.h>

#include "petsc/petsc_system.hpp"

int main(int argc, char** argv) {
  using namespace solver_advisor;
  ::testing::InitGoogleTest(&argc, argv);
  worker::initialise_petsc();
  worker::check_petsc(solver_advisor_petsc_register());
  const int exit_code = RUN_ALL_TESTS();
  return PetscFinalize() != 0 ? 1 : exit_code;
}
