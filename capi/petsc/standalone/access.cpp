#include "petsc/standalone/access.hpp"

#include <pthread.h>
#include <solver_advisor/petsc.h>
#include <unistd.h>

#include <cstdlib>

#include "base/error.hpp"
#include "petsc/handle.hpp"
#include "petsc/standalone/startup.hpp"
#include "platform/affinity.hpp"

namespace solver_advisor::petsc {
namespace {

std::mutex petsc_mutex;
int current_generation = 0;
bool is_registered = false;
// The process in which this module has initialised MPI.
pid_t mpi_owner_pid = 0;

bool is_mpi_finalised() {
  int is_finalised = 0;
  MPI_Finalized(&is_finalised);
  return is_finalised != 0;
}

PetscErrorCode end_generation() {
  ++current_generation;
  is_registered = false;
  return {};
}

// This does nothing in a forked child, or while another thread solves.
void finalise_at_exit() {
  const std::unique_lock lock(petsc_mutex, std::try_to_lock);
  if (!lock || getpid() != mpi_owner_pid || is_mpi_finalised()) return;
  if (PetscInitializeCalled == PETSC_TRUE) static_cast<void>(PetscFinalize());
  MPI_Finalize();
}

void start_petsc() {
  const auto affinity = platform::Affinity::get_current();
  int has_mpi = 0;
  MPI_Initialized(&has_mpi);
  if (has_mpi == 0) {
    initialise_single_process_mpi();
    mpi_owner_pid = getpid();
    std::atexit(finalise_at_exit);
  }
  if (PetscInitializeCalled == PETSC_FALSE) initialise_local_petsc();
  affinity.restore_mask();
  if (solver_advisor_petsc_register() != 0) {
    base::throw_error(base::ErrorCode::job_failed,
                      "the application has loaded another PETSc build than that of solver-advisor. "
                      "Build solver-advisor against it, with PETSC_DIR and PETSC_ARCH.");
  }
  // A child must not inherit the mutex from a thread that it does not have.
  [[maybe_unused]] static const int fork_handlers = pthread_atfork(
      [] { petsc_mutex.lock(); }, [] { petsc_mutex.unlock(); }, [] { petsc_mutex.unlock(); });
  check_petsc(PetscRegisterFinalize(end_generation));
  is_registered = true;
}

void require_active_mpi() {
  if (is_mpi_finalised())
    base::throw_error(base::ErrorCode::job_failed,
                      "the application has finalised MPI, which a solver needs. Solve before "
                      "MPI_Finalize() or PetscFinalize().");
}

}  // namespace

PetscAccess::PetscAccess() : lock_(petsc_mutex) {
  require_active_mpi();
  if (!is_registered) start_petsc();
  push_recording_error_handler();
}

PetscAccess::PetscAccess(int generation) : lock_(petsc_mutex) {
  require_active_mpi();
  if (generation != current_generation)
    base::throw_error(base::ErrorCode::job_failed,
                      "PetscFinalize() has invalidated `solver`. Create a new one.");
  push_recording_error_handler();
}

PetscAccess::~PetscAccess() { static_cast<void>(PetscPopErrorHandler()); }

int PetscAccess::get_generation() { return current_generation; }

}  // namespace solver_advisor::petsc
