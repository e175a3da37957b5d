#pragma once

#include <mutex>

namespace solver_advisor::petsc {

// Gives this thread exclusive use of PETSc, and keeps PETSc's errors from the application's
// handler.
class PetscAccess {
 public:
  // Initialises MPI and PETSc as needed, and registers KSPADVISOR.
  PetscAccess();
  // Accesses the objects of `generation`. Throws if PetscFinalize() has invalidated them.
  explicit PetscAccess(int generation);
  PetscAccess(const PetscAccess&) = delete;
  PetscAccess& operator=(const PetscAccess&) = delete;
  ~PetscAccess();

  // Returns the number of calls of PetscFinalize() so far.
  [[nodiscard]] static int get_generation();

 private:
  std::unique_lock<std::mutex> lock_;
};

}  // namespace solver_advisor::petsc
