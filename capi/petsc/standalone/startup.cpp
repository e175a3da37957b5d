#include "petsc/standalone/startup.hpp"

#include <unistd.h>

#include <array>
#include <cstdlib>
#include <map>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "collect/launcher.hpp"
#include "petsc/handle.hpp"

namespace solver_advisor::petsc {
namespace {

std::map<std::string, std::string> read_environment() {
  std::map<std::string, std::string> variables;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view assignment = *entry;
    const std::size_t separator = assignment.find('=');
    variables.emplace(assignment.substr(0, separator), assignment.substr(separator + 1));
  }
  return variables;
}

// MPI_Init() adds variables with which a child process could not start MPI.
class ScopedEnvironment {
 public:
  ScopedEnvironment() = default;
  ScopedEnvironment(const ScopedEnvironment&) = delete;
  ScopedEnvironment& operator=(const ScopedEnvironment&) = delete;
  ~ScopedEnvironment() {
    for (const auto& [name, value] : read_environment()) {
      if (!saved_variables_.contains(name)) unsetenv(name.c_str());
    }
    for (const auto& [name, value] : saved_variables_) setenv(name.c_str(), value.c_str(), 1);
  }

 private:
  std::map<std::string, std::string> saved_variables_ = read_environment();
};

}  // namespace

void initialise_single_process_mpi() {
  const ScopedEnvironment environment;
  collect::clear_launcher_environment();
  for (const auto& [name, value] :
       {// One rank needs no daemon and no network, whose discovery takes 0.3 s.
        std::pair("OMPI_MCA_ess_singleton_isolated", "1"),
        {"OMPI_MCA_pml", "ob1"},
        {"OMPI_MCA_btl", "self"},
        {"UCX_TLS", "self"},
        {"HWLOC_PLUGINS_PATH", ""},
        // Without a daemon, concurrent processes would share one session directory.
        {"OMPI_MCA_orte_create_session_dirs", "0"},
        {"OMPI_MCA_opal_signal", ""}})
    setenv(name, value, 1);
  int thread_level = 0;
  if (MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &thread_level) != MPI_SUCCESS)
    base::throw_error(base::ErrorCode::job_failed, "cannot initialise MPI.");
}

void initialise_local_petsc() {
  const std::array options{"-no_signal_handler", "-skip_petscrc"};
  for (const char* option : options) check_petsc(PetscOptionsSetValue(nullptr, option, nullptr));
  MPI_Errhandler error_handler{};
  MPI_Comm_get_errhandler(MPI_COMM_SELF, &error_handler);
  PETSC_COMM_WORLD = MPI_COMM_SELF;
  if (PetscInitializeNoArguments() != 0)
    base::throw_error(base::ErrorCode::job_failed, "cannot initialise PETSc. Check PETSC_OPTIONS.");
  MPI_Comm_set_errhandler(MPI_COMM_SELF, error_handler);
  MPI_Errhandler_free(&error_handler);
  // PetscFinalize() would report them as unused.
  for (const char* option : options) check_petsc(PetscOptionsClearValue(nullptr, option));
  // An application that starts to use PETSc later must get all ranks.
  PETSC_COMM_WORLD = MPI_COMM_WORLD;
}

}  // namespace solver_advisor::petsc
