#include "petsc/handle.hpp"

#include <array>
#include <cerrno>
#include <cstdio>

namespace solver_advisor::petsc {
namespace {

// It has no destructor, because a solver in static storage may fail after that would have run.
std::array<char, 1024> last_error_message{};

PetscErrorCode record_error_message(MPI_Comm /*comm*/, int /*line*/, const char* /*function*/,
                                    const char* /*file*/, PetscErrorCode code, PetscErrorType type,
                                    const char* message, void* /*context*/) {
  if (type == PETSC_ERROR_INITIAL && message != nullptr)
    std::snprintf(last_error_message.data(), last_error_message.size(), "%s", message);
  return code;
}

}  // namespace

// PETSc 3.18 reports a failed allocation with the wrong code.
PetscException::PetscException(const std::string& message, PetscErrorCode code)
    : std::runtime_error(message), is_out_of_memory(code == PETSC_ERR_MEM || errno == ENOMEM) {}

void push_recording_error_handler() {
  check_petsc(PetscPushErrorHandler(record_error_message, nullptr));
}

void check_petsc(PetscErrorCode code) {
  if (code != 0) throw PetscException(last_error_message.data(), code);
}

}  // namespace solver_advisor::petsc
