#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "dataset/measurement.hpp"

// The protocol between WorkerProcess and the PETSc worker executable. Both come from one build, so
// values are sent in their in-memory representation.
namespace solver_advisor::collect {

// A single-process worker inherits its socket as this descriptor. Under MPI, each rank connects to
// the socket path in its argument and sends its rank. All ranks then receive every request, and
// only rank 0 replies.
inline constexpr int kSocketDescriptor = 3;

// The worker first sends its PETSc and BLAS versions, and then replies to these commands.
enum class Command {
  // Request: the CSR offsets, indices and values, each rank's first row, and the members of
  // sparse::SystemAttachments; the separate operator is a flag and, if that is set, CSR arrays.
  // Reply: `true`, once PETSc has allocated the matrix.
  load_system,
  // Reply: the seconds of one MatMult with the loaded matrix.
  time_matmult,
  // Request: a pattern's column count, offsets and indices, the busy core count and a MatType.
  // Reply: the seconds of one MatMult (NaN on failure), and PETSc's error message.
  time_pattern,
  // Request: a SolveRequest, the PETSc options and b. Reply: a SolveReport, the converged reason,
  // the residual history and x.
  solve_system,
  // Valid after a converged solve. Reply: the seconds of a second setup with the same pattern, and
  // the residual history of a solve to the next lower power of ten.
  inspect_solve,
};

struct SolveRequest {
  double rtol;
  double time_limit_seconds;
  // Allows an early abort if the extrapolated residual history far exceeds the time limit.
  bool may_abandon = false;
  bool measure_memory = false;
};

struct SolveReport {
  // The worker reports PETSc's outcome; SolverProcess then verifies the solution.
  dataset::Outcome outcome = dataset::Outcome::error;
  double seconds = 0;
  double setup_seconds = base::kUnknown;
  double iteration_count = 0;
  double factor_nonzero_count = base::kUnknown;
  double peak_bytes = base::kUnknown;
};

struct DisconnectedError : std::runtime_error {
  DisconnectedError() : std::runtime_error("the PETSc worker process terminated") {}
};

[[nodiscard]] inline sockaddr_un make_socket_address(const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.size() >= sizeof address.sun_path)
    throw std::runtime_error(path +
                             " is too long for a socket path. Set TMPDIR to a shorter path.");
  path.copy(address.sun_path, path.size());
  return address;
}

// Sends and receives trivially copyable values, and contiguous containers of them. Throws
// DisconnectedError if a socket is closed.
class Channel {
 public:
  // Each value is sent to all `output_descriptors`, and received from `input_descriptor`.
  Channel(std::vector<int> output_descriptors, int input_descriptor)
      : output_descriptors_(std::move(output_descriptors)), input_descriptor_(input_descriptor) {}
  explicit Channel(int descriptor) : Channel({descriptor}, descriptor) {}

  template <class... Values>
  void send_values(const Values&... values) const {
    (send_value(values), ...);
  }

  template <class T>
  [[nodiscard]] T receive_value() const {
    T value{};
    if constexpr (requires { value.size(); }) {
      value.resize(receive_value<std::size_t>());
      receive_bytes(std::as_writable_bytes(std::span(value)));
    } else {
      receive_bytes(std::as_writable_bytes(std::span(&value, 1)));
    }
    return value;
  }

 private:
  template <class T>
  void send_value(const T& value) const {
    if constexpr (requires { value.size(); }) {
      send_value(value.size());
      send_bytes(std::as_bytes(std::span(value)));
    } else {
      static_assert(std::is_trivially_copyable_v<T>);
      send_bytes(std::as_bytes(std::span(&value, 1)));
    }
  }

  void send_bytes(std::span<const std::byte> bytes) const {
    for (const int descriptor : output_descriptors_) {
      for (auto unsent_bytes = bytes; !unsent_bytes.empty();)
        unsent_bytes = unsent_bytes.subspan(check_byte_count(
            ::send(descriptor, unsent_bytes.data(), unsent_bytes.size(), MSG_NOSIGNAL)));
    }
  }

  void receive_bytes(std::span<std::byte> bytes) const {
    while (!bytes.empty()) {
      bytes =
          bytes.subspan(check_byte_count(recv(input_descriptor_, bytes.data(), bytes.size(), 0)));
    }
  }

  static std::size_t check_byte_count(ssize_t byte_count) {
    if (byte_count <= 0) throw DisconnectedError();
    return byte_count;
  }

  std::vector<int> output_descriptors_;
  int input_descriptor_;
};

}  // namespace solver_advisor::collect
