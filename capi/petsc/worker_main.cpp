// The worker process, which isolates the CLI from a solve that crashes or hangs.

#include <dlfcn.h>
#include <solver_advisor/petsc.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <optional>

#include "base/format.hpp"
#include "base/text.hpp"
#include "petsc/runtime.h"
#include "petsc/timed_solve.hpp"
#include "spmv/background_load.hpp"

namespace solver_advisor::worker {
namespace {

std::string get_petsc_version() {
  return base::format("PETSc {}.{}.{}", PETSC_VERSION_MAJOR, PETSC_VERSION_MINOR,
                      PETSC_VERSION_SUBMINOR);
}

std::string get_blas_version() {
  using GetConfig = const char* (*)();
  const auto get_config = reinterpret_cast<GetConfig>(dlsym(RTLD_DEFAULT, "openblas_get_config"));
  if (get_config == nullptr) return "not OpenBLAS";
  const std::vector<std::string> words = base::split_string(get_config());
  return base::format("{} {}", words.at(0), words.at(1));
}

// The buffer is mostly untouched address space, so it must neither count against the limit on the
// solver's data nor fail because of it, since OpenBLAS would retry indefinitely.
void exempt_blas_buffer_from_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_DATA, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return;
  limit.rlim_cur = std::min<rlim_t>(limit.rlim_cur + BLAS_BUFFER_BYTES, limit.rlim_max);
  if (setrlimit(RLIMIT_DATA, &limit) != 0 || !reserve_blas_buffer()) throw std::bad_alloc();
}

int get_world_rank() {
  int rank = 0;
  MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
  return rank;
}

collect::Channel connect_to_socket(const std::string& path) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const int descriptor = socket(AF_UNIX, SOCK_STREAM, 0);
  const sockaddr_un address = collect::make_socket_address(path);
  if (connect(descriptor, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    throw collect::DisconnectedError();
  collect::Channel(descriptor).send_values(get_world_rank());
  return get_world_rank() == 0 ? collect::Channel(descriptor) : collect::Channel({}, descriptor);
}

void measure_pattern(const collect::Channel& channel) {
  const spmv::Pattern pattern{channel.receive_value<std::int32_t>(),
                              channel.receive_value<std::vector<std::int32_t>>(),
                              channel.receive_value<std::vector<std::int32_t>>()};
  const auto busy_core_count = channel.receive_value<int>();
  const auto matrix_type = channel.receive_value<std::string>();
  try {
    const PetscSystem system(pattern.get_view(), pattern.column_count);
    const spmv::BackgroundLoad load(pattern, busy_core_count - 1);
    channel.send_values(system.measure_matmult_seconds(matrix_type), std::string());
  } catch (const PetscException& error) {
    channel.send_values(base::kUnknown, std::string(error.what()));
  }
}

sparse::CompressedStorage<std::int32_t> receive_matrix(const collect::Channel& channel) {
  return {channel.receive_value<std::vector<std::int32_t>>(),
          channel.receive_value<std::vector<std::int32_t>>(),
          channel.receive_value<std::vector<double>>()};
}

sparse::SystemAttachments receive_attachments(const collect::Channel& channel,
                                              std::int64_t row_count) {
  sparse::SystemAttachments attachments{channel.receive_value<int>(),
                                        channel.receive_value<std::vector<std::int32_t>>(),
                                        channel.receive_value<std::vector<double>>(),
                                        channel.receive_value<std::vector<double>>(),
                                        channel.receive_value<sparse::Discretisation>(),
                                        channel.receive_value<std::vector<double>>()};
  if (channel.receive_value<bool>())
    attachments.separate_operator.emplace(sparse::Shape{row_count, row_count},
                                          receive_matrix(channel));
  return attachments;
}

[[noreturn]] void serve_commands(const collect::Channel& channel) {
  sparse::CompressedStorage<std::int32_t> matrix;
  std::vector<std::int32_t> row_starts;
  sparse::SystemAttachments attachments;
  std::optional<TimedSolve> solve;
  channel.send_values(get_petsc_version(), get_blas_version());
  for (;;) {
    switch (channel.receive_value<collect::Command>()) {
      case collect::Command::load_system:
        matrix = receive_matrix(channel);
        row_starts = channel.receive_value<std::vector<std::int32_t>>();
        attachments = receive_attachments(channel, std::ssize(matrix.offsets) - 1);
        channel.send_values(PetscSystem(matrix.get_view(), row_starts).get_matrix() != nullptr);
        break;
      case collect::Command::time_matmult:
        if (get_world_rank() == 0)
          channel.send_values(PetscSystem(matrix.get_view()).measure_matmult_seconds());
        break;
      case collect::Command::time_pattern:
        measure_pattern(channel);
        break;
      case collect::Command::solve_system: {
        const auto request = channel.receive_value<collect::SolveRequest>();
        const auto options = channel.receive_value<std::string>();
        const auto b = channel.receive_value<std::vector<double>>();
        solve.emplace(matrix.get_view(), row_starts, request, options, b, attachments);
        channel.send_values(solve->get_report(), solve->get_reason(), solve->get_history(),
                            solve->get_solution());
        break;
      }
      case collect::Command::inspect_solve:
        solve.value().extend_history();
        channel.send_values(solve->measure_numeric_setup_seconds(), solve->get_history());
        break;
    }
  }
}

}  // namespace
}  // namespace solver_advisor::worker

int main(int argc, char** argv) {
  using namespace solver_advisor;
  using namespace solver_advisor::worker;
  try {
    initialise_petsc();
    check_petsc(solver_advisor_petsc_register());
    exempt_blas_buffer_from_limit();
    serve_commands(argc > 1 ? connect_to_socket(argv[1])
                            : collect::Channel(collect::kSocketDescriptor));
  } catch (const collect::DisconnectedError&) {
    return PetscFinalize();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
