// The shared library loads its modules from its own directory with dlopen().

#include <dlfcn.h>

#include <filesystem>
#include <system_error>

#include "base/error.hpp"
#include "linear_solver.hpp"
#include "modules.hpp"
#include "platform/affinity.hpp"

namespace solver_advisor::capi {
namespace {

std::filesystem::path find_library_directory() noexcept {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&find_library_directory), &library);
  std::error_code ignored_error;
  return std::filesystem::canonical(library.dli_fname, ignored_error).parent_path();
}

// This is resolved at load time, because the library's path may be relative and the application
// may change its working directory.
const std::filesystem::path kLibraryDirectory = find_library_directory();

// `dependency_name` is the external library that the module links, for the error message.
void* load_module_symbol(const char* file_name, const char* symbol_name,
                         const char* dependency_name) {
  // Loading an OpenMP runtime can bind this thread to one core.
  const auto affinity = platform::Affinity::get_current();
  void* const module_handle =
      dlopen((kLibraryDirectory / file_name).c_str(), RTLD_LAZY | RTLD_LOCAL);
  affinity.restore_mask();
  void* const symbol = module_handle == nullptr ? nullptr : dlsym(module_handle, symbol_name);
  if (symbol == nullptr) {
    base::throw_error(
        base::ErrorCode::job_failed,
        "cannot load {}: {}. It must be in the directory of libsolver_advisor.so, and requires {}.",
        file_name, dlerror(), dependency_name);
  }
  return symbol;
}

}  // namespace

decltype(&solver_advisor_network_open) load_network_module() {
  static void* const entry_point =
      load_module_symbol(SOLVER_ADVISOR_NETWORK_MODULE, "solver_advisor_network_open", "oneDNN");
  return reinterpret_cast<decltype(&solver_advisor_network_open)>(entry_point);
}

decltype(&solver_advisor_training_run) load_training_module() {
  static void* const entry_point =
      load_module_symbol(SOLVER_ADVISOR_TRAINING_MODULE, "solver_advisor_training_run", "xgboost");
  return reinterpret_cast<decltype(&solver_advisor_training_run)>(entry_point);
}

decltype(&solver_advisor_solver_module_open) load_solver_module() {
  static void* const entry_point =
      load_module_symbol(SOLVER_ADVISOR_SOLVER_MODULE, "solver_advisor_solver_module_open",
                         "a build with a PETSc of real doubles");
  return reinterpret_cast<decltype(&solver_advisor_solver_module_open)>(entry_point);
}

}  // namespace solver_advisor::capi
