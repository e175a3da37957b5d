#pragma once

namespace solver_advisor::cli {

constexpr int kExitJobFailed = 1;
constexpr int kExitInvalidInput = 2;

// Parses the arguments, runs the subcommand, and returns the exit code. Errors of the subcommand
// are thrown.
[[nodiscard]] int run_command_line(int argc, char** argv);

}  // namespace solver_advisor::cli
