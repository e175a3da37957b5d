#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "collect/worker_protocol.hpp"
#include "io/files.hpp"
#include "platform/machine.hpp"
#include "spmv/pattern.hpp"

namespace solver_advisor::collect {

// Returns the directory of the running executable, which also holds the worker executable.
[[nodiscard]] std::filesystem::path get_executable_directory();

// The child process that runs PETSc. open_channel() starts it if it is not running.
class WorkerProcess {
 public:
  // `memory_limit_bytes` is the total over all ranks, or 0 for no limit. In either case, the
  // kernel's OOM killer selects the worker before its parent.
  explicit WorkerProcess(double memory_limit_bytes = 0, int rank_count = 1)
      : memory_limit_bytes_(memory_limit_bytes), rank_count_(rank_count) {}
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess();

  [[nodiscard]] bool is_running() const { return child_pid_ != 0; }
  [[nodiscard]] Channel open_channel();
  // Returns false on timeout.
  [[nodiscard]] bool wait_for_reply(double timeout_seconds) const;
  // Returns how long each running rank has so far waited for a core, or 0 if the kernel does not
  // count that.
  [[nodiscard]] std::vector<double> read_wait_seconds() const;
  // Kills the worker, and returns its wait status.
  int stop_process();

  // The versions are empty until the worker has started.
  [[nodiscard]] const std::string& get_petsc_version() const { return petsc_version_; }
  [[nodiscard]] const std::string& get_blas_version() const { return blas_version_; }

  // Returns the steady-state seconds of one MatMult on a new matrix with this pattern.
  [[nodiscard]] double time_matmult(const spmv::Pattern& pattern,
                                    const platform::TimingConfig& timing_config);

 private:
  [[nodiscard]] std::vector<pid_t> list_rank_pids() const;
  void start_process();
  void start_single_process();
  void start_mpi_job();
  void spawn_child(const std::vector<std::string>& command, int worker_socket);

  double memory_limit_bytes_;
  int rank_count_;
  pid_t child_pid_ = 0;
  // The index is the MPI rank.
  std::vector<int> sockets_;
  // This holds the listening socket and MPI's session files. Isolated Open MPI processes otherwise
  // share one session directory, and one that exits can remove it while another starts.
  std::optional<io::TemporaryDirectory> temporary_directory_;
  std::string petsc_version_;
  std::string blas_version_;
};

}  // namespace solver_advisor::collect
