#include "collect/worker_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <limits>

#include "base/error.hpp"
#include "base/format.hpp"
#include "collect/launcher.hpp"

namespace solver_advisor::collect {
namespace {

using base::ErrorCode;
using base::throw_error;

std::filesystem::path find_worker_executable() {
  auto executable = get_executable_directory() / "solver-advisor-petsc-worker";
  if (!std::filesystem::exists(executable)) {
    throw_error(
        ErrorCode::job_failed,
        "the worker executable {} does not exist. This command requires a build with PETSc.",
        executable.string());
  }
  return executable;
}

// Runs in the child after fork(). `worker_socket` is -1 for an MPI job, whose ranks connect by
// path.
[[noreturn]] void exec_worker(std::vector<std::string> command, int worker_socket,
                              double memory_limit_bytes) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  const rlimit core_limit{0, 0};
  setrlimit(RLIMIT_CORE, &core_limit);
  if (memory_limit_bytes > 0) {
    // Only the soft limit is set, since the worker raises it by the size of OpenBLAS's buffer.
    rlimit data_limit{};
    getrlimit(RLIMIT_DATA, &data_limit);
    data_limit.rlim_cur = std::min(static_cast<rlim_t>(memory_limit_bytes), data_limit.rlim_max);
    setrlimit(RLIMIT_DATA, &data_limit);
  }
  // mpiexec would otherwise consume the parent's standard input.
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  if (std::getenv("SOLVER_ADVISOR_WORKER_OUTPUT") == nullptr) {
    const int null_descriptor = open("/dev/null", O_WRONLY);
    dup2(null_descriptor, STDOUT_FILENO);
    dup2(null_descriptor, STDERR_FILENO);
  }
  clear_launcher_environment();
  for (const char* name : {"PETSC_OPTIONS", "OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY"})
    unsetenv(name);
  for (const char* name : {"OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"}) {
    setenv(name, "1", 1);
  }
  if (worker_socket >= 0) {
    // dup2() does not clear close-on-exec if both descriptors are equal, so dup() comes first.
    dup2(dup(worker_socket), kSocketDescriptor);
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
    setenv("OMPI_MCA_btl", "self", 0);
  }
  // All ranks run on one node, so Open MPI's network discovery (0.3 s) is skipped.
  setenv("OMPI_MCA_pml", "ob1", 0);
  std::vector<char*> argv(command.size() + 1);
  std::ranges::transform(command, argv.begin(),
                         [](std::string& argument) { return argument.data(); });
  execvp(argv.front(), argv.data());
  _exit(EXIT_FAILURE);
}

[[noreturn]] void throw_start_error() {
  throw_error(ErrorCode::job_failed, "cannot start the worker process: {}.", std::strerror(errno));
}

bool wait_until_readable(int descriptor, double timeout_seconds) {
  pollfd poll_request{descriptor, POLLIN, 0};
  const double milliseconds =
      std::min<double>(1000 * timeout_seconds, std::numeric_limits<int>::max());
  return poll(&poll_request, 1, static_cast<int>(milliseconds)) > 0;
}

}  // namespace

std::filesystem::path get_executable_directory() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

WorkerProcess::~WorkerProcess() {
  if (!is_running()) return;
  // At end of file, the worker finalises MPI, which removes its session files.
  for (const int socket : sockets_) shutdown(socket, SHUT_WR);
  static_cast<void>(wait_for_reply(2));
  stop_process();
}

Channel WorkerProcess::open_channel() {
  if (!is_running()) start_process();
  return {sockets_, sockets_.front()};
}

void WorkerProcess::spawn_child(const std::vector<std::string>& command, int worker_socket) {
  const pid_t pid = fork();
  if (pid < 0) throw_start_error();
  if (pid == 0) {
    setenv("TMPDIR", (*temporary_directory_ / "").c_str(), 1);
    exec_worker(command, worker_socket, memory_limit_bytes_ / rank_count_);
  }
  child_pid_ = pid;
}

void WorkerProcess::start_single_process() {
  const std::string executable = find_worker_executable();
  std::array<int, 2> socket_pair{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, socket_pair.data()) != 0)
    throw_start_error();
  spawn_child({executable}, socket_pair[1]);
  close(socket_pair[1]);
  sockets_ = {socket_pair[0]};
}

void WorkerProcess::start_mpi_job() {
  const std::string executable = find_worker_executable();
  const std::string socket_path = *temporary_directory_ / "socket";
  const sockaddr_un address = make_socket_address(socket_path);
  const int listening_socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (bind(listening_socket, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      listen(listening_socket, rank_count_) != 0)
    throw_start_error();
  spawn_child({SOLVER_ADVISOR_MPIEXEC, "-n", std::to_string(rank_count_), executable, socket_path},
              -1);
  sockets_.assign(rank_count_, -1);
  siginfo_t exit_info{};
  for (int pending_rank_count = rank_count_; pending_rank_count > 0 && exit_info.si_pid == 0;) {
    if (wait_until_readable(listening_socket, 0.1)) {
      const int rank_socket = accept4(listening_socket, nullptr, nullptr, SOCK_CLOEXEC);
      sockets_.at(Channel(rank_socket).receive_value<int>()) = rank_socket;
      --pending_rank_count;
    }
    waitid(P_PID, child_pid_, &exit_info, WEXITED | WNOHANG | WNOWAIT);
  }
  close(listening_socket);
}

void WorkerProcess::start_process() {
  temporary_directory_.emplace();
  try {
    if (rank_count_ == 1) {
      start_single_process();
    } else {
      start_mpi_job();
    }
    const Channel channel(sockets_.front());
    petsc_version_ = channel.receive_value<std::string>();
    blas_version_ = channel.receive_value<std::string>();
  } catch (const DisconnectedError&) {
    stop_process();
    throw_error(ErrorCode::job_failed,
                "PETSc did not start. Set SOLVER_ADVISOR_WORKER_OUTPUT=1 to see its messages.");
  }
}

std::vector<pid_t> WorkerProcess::list_rank_pids() const {
  if (rank_count_ == 1) return {child_pid_};
  std::vector<pid_t> pids;
  for (const int socket : sockets_) {
    ucred peer{};
    socklen_t peer_size = sizeof peer;
    if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &peer_size) == 0 && peer.pid > 0)
      pids.push_back(peer.pid);
  }
  return pids;
}

std::vector<double> WorkerProcess::read_wait_seconds() const {
  std::vector<double> wait_seconds;
  for (const pid_t pid : list_rank_pids()) {
    std::uint64_t run_nanoseconds = 0;
    std::uint64_t wait_nanoseconds = 0;
    std::ifstream(base::format("/proc/{}/schedstat", pid)) >> run_nanoseconds >> wait_nanoseconds;
    wait_seconds.push_back(1e-9 * static_cast<double>(wait_nanoseconds));
  }
  return wait_seconds;
}

int WorkerProcess::stop_process() {
  int wait_status = 0;
  if (!is_running()) return wait_status;
  // Killing mpiexec does not terminate its ranks, so each rank is killed by its process id.
  for (const pid_t pid : list_rank_pids()) kill(pid, SIGKILL);
  for (const int socket : sockets_) close(socket);
  kill(child_pid_, SIGKILL);
  waitpid(child_pid_, &wait_status, 0);
  child_pid_ = 0;
  return wait_status;
}

bool WorkerProcess::wait_for_reply(double timeout_seconds) const {
  return wait_until_readable(sockets_.front(), timeout_seconds);
}

double WorkerProcess::time_matmult(const spmv::Pattern& pattern,
                                   const platform::TimingConfig& timing_config) {
  const Channel channel = open_channel();
  channel.send_values(Command::time_pattern, pattern.column_count, pattern.offsets, pattern.indices,
                      timing_config.busy_core_count, timing_config.matrix_type);
  const auto seconds = channel.receive_value<double>();
  const auto error_message = channel.receive_value<std::string>();
  if (std::isnan(seconds)) {
    throw_error(ErrorCode::job_failed, "MatMult failed on a {} x {} matrix of type {}: {}",
                pattern.get_row_count(), pattern.column_count, timing_config.matrix_type,
                error_message);
  }
  return seconds;
}

}  // namespace solver_advisor::collect
