#pragma once

#include <cstddef>

// Detects from the environment variables whether mpirun or srun has started this process.
namespace solver_advisor::collect {

// This process has the zero-based `index` among the `count` processes of the launcher's job.
struct LauncherRank {
  std::size_t index = 0;
  std::size_t count = 1;
};

// Returns rank 0 of 1 if there is no launcher.
[[nodiscard]] LauncherRank get_launcher_rank();

// Unsets the launcher's variables, so that MPI_Init() in a child does not join the launcher's job.
void clear_launcher_environment();

}  // namespace solver_advisor::collect
