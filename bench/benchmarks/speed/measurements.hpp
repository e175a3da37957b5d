#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "sparse/matrix.hpp"

namespace solver_advisor::bench {

using Metrics = std::map<std::string, double>;

// Selects the layout of the caller's arrays. The adapter and the CLI are timed only with
// sorted_csr.
enum class StorageLayout { sorted_csr, unsorted_csr, csr_int64, csc };

// Returns the cost of each API call, in PETSc MatMults on `matrix` in the same run. Each interface
// starts from the caller's arrays, so validation is included.
[[nodiscard]] Metrics measure_api_calls(const sparse::Matrix& matrix,
                                        StorageLayout storage = StorageLayout::sorted_csr);
// Times reading `matrix` from a Matrix Market file with `digit_count` significant digits.
[[nodiscard]] Metrics measure_file_reading(const sparse::Matrix& matrix, int digit_count);
[[nodiscard]] Metrics measure_startup();

// Returns the standard output of the shell command `command`. Throws if it fails.
[[nodiscard]] std::string capture_command_output(const std::string& command);

}  // namespace solver_advisor::bench
