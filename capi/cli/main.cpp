#include <cstdio>
#include <exception>
#include <new>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/command_line.hpp"
#include "platform/affinity.hpp"

namespace solver_advisor::cli {
namespace {

// Under OMP_PROC_BIND, the OpenMP runtime binds the main thread to one core while it is loaded, and
// workers would inherit that mask. .preinit_array runs before any library's initialisers.
platform::Affinity initial_affinity;
void record_initial_affinity() { initial_affinity = platform::Affinity::get_current(); }
[[gnu::used,
  gnu::section(".preinit_array")]] void (*const kPreinitHook)() = record_initial_affinity;

int run_program(int argc, char** argv) {
  initial_affinity.restore_mask();
  const int exit_code = run_command_line(argc, argv);
  if (std::fflush(stdout) != 0)
    base::throw_error(base::ErrorCode::job_failed, "cannot write to standard output.");
  return exit_code;
}

int report_error(const char* message, int exit_code) {
  std::fflush(stdout);
  std::fprintf(stderr, "solver-advisor: %s\n", base::to_printable(message).c_str());
  return exit_code;
}

}  // namespace
}  // namespace solver_advisor::cli

int main(int argc, char** argv) {
  using namespace solver_advisor;
  try {
    return cli::run_program(argc, argv);
  } catch (const base::Error& error) {
    return cli::report_error(error.what(), error.get_code() == base::ErrorCode::job_failed
                                               ? cli::kExitJobFailed
                                               : cli::kExitInvalidInput);
  } catch (const std::bad_alloc&) {
    return cli::report_error("out of memory.", cli::kExitJobFailed);
  } catch (const std::exception& error) {
    return cli::report_error(error.what(), cli::kExitJobFailed);
  }
}
