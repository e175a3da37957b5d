#pragma once

#include <petscsys.h>

#include <stdexcept>
#include <string>
#include <utility>

// Calling PETSc from C++: errors as exceptions, and ownership of objects.
namespace solver_advisor::petsc {

struct PetscException : std::runtime_error {
  // Reads errno, so it must be constructed directly after the failure.
  PetscException(const std::string& message, PetscErrorCode code);

  bool is_out_of_memory;
};

// Installs an error handler that records messages instead of printing them.
void push_recording_error_handler();
// Throws a PetscException with that handler's last message if `code` is not 0.
void check_petsc(PetscErrorCode code);

// Owns a PETSc object.
template <class Object, PetscErrorCode (*kDestroy)(Object*)>
class PetscHandle {
 public:
  PetscHandle() = default;
  PetscHandle(PetscHandle&& other) noexcept : object_(other.release()) {}
  PetscHandle& operator=(PetscHandle&& other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~PetscHandle() {
    if (object_ != nullptr) static_cast<void>(kDestroy(&object_));
  }

  Object* get_address() { return &object_; }
  [[nodiscard]] Object get() const { return object_; }
  Object release() { return std::exchange(object_, nullptr); }

 private:
  Object object_ = nullptr;
};

}  // namespace solver_advisor::petsc
