#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "base/error.hpp"
#include "base/format.hpp"
#include "cli/commands.hpp"
#include "collect/worker_process.hpp"
#include "io/files.hpp"

namespace solver_advisor::cli {
namespace {

volatile std::sig_atomic_t child_pid = 0;

// The terminal sends its signals to the child too, so only those of other processes are forwarded.
void forward_signal(int signal_number, siginfo_t* sender, void* /*context*/) {
  if (sender->si_code != SI_KERNEL) kill(child_pid, signal_number);
}

void install_signal_forwarding() {
  struct sigaction action{};
  action.sa_sigaction = forward_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  for (const int signal_number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2})
    sigaction(signal_number, &action, nullptr);
}

std::string find_plug_in() {
  // These are the directories of an installation and of a build.
  for (const char* directory : {SOLVER_ADVISOR_LIBRARY_DIRECTORY, "../lib"}) {
    const auto path =
        collect::get_executable_directory() / directory / "libsolver_advisor_petsc.so";
    if (std::filesystem::exists(path)) return path.lexically_normal();
  }
  base::throw_error(
      base::ErrorCode::job_failed,
      "libsolver_advisor_petsc.so is missing. This command requires a build with PETSc.");
}

}  // namespace

int run_advised_program(char** command) {
  const io::TemporaryDirectory directory;
  const std::string status_path = directory / "status";
  io::write_file(status_path, "");
  setenv("SOLVER_ADVISOR_RUN_STATUS", status_path.c_str(), 1);
  const char* const variable = std::getenv("PETSC_OPTIONS");
  const std::string_view user_options = variable != nullptr ? variable : "";
  // The user's value of an option would replace the one that is set here.
  const char* const load_option =
      user_options.contains("-dll_prepend") ? "-dll_append" : "-dll_prepend";
  const std::string options =
      base::format("{} \"{}\" -advisor_all true {}", load_option, find_plug_in(), user_options);
  setenv("PETSC_OPTIONS", options.c_str(), 1);

  // If this signal is ignored, there is no exit status to wait for.
  std::signal(SIGCHLD, SIG_DFL);
  pid_t pid = 0;
  if (const int error = posix_spawnp(&pid, *command, nullptr, nullptr, command, environ)) {
    base::throw_error(base::ErrorCode::invalid_argument, "cannot run {}: {}.", *command,
                      std::strerror(error));
  }
  child_pid = pid;
  install_signal_forwarding();
  int wait_status = 0;
  waitpid(pid, &wait_status, 0);

  // The plug-in prints the summary, because the first rank may be on another host.
  const std::string status = io::read_file(status_path);
  if (status.empty()) {
    std::fputs(
        "solver-advisor: no solver was advised, because no process on this host has loaded the "
        "plug-in. The program must use the shared PETSc library that solver-advisor was built "
        "against, and keep PETSC_OPTIONS.\n",
        stderr);
  } else if (status != "finalised") {
    std::fputs(
        "solver-advisor: there is no summary, because the program has ended without "
        "PetscFinalize().\n",
        stderr);
  }
  return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 128 + WTERMSIG(wait_status);
}

}  // namespace solver_advisor::cli
