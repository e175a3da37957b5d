#pragma once

#include <sys/wait.h>

#include <cstdlib>
#include <nlohmann/json.hpp>
#include <string>

#include "base/format.hpp"
#include "io/files.hpp"
#include "io/matrix_file.hpp"
#include "support/support.hpp"

namespace solver_advisor::test {

struct CommandResult {
  int exit_code;
  std::string standard_output;
  std::string standard_error;

  [[nodiscard]] nlohmann::json parse_json() const { return nlohmann::json::parse(standard_output); }
};

// Runs shell commands in a temporary directory, with the build's executables on the PATH.
class Shell : public ::testing::Test {
 protected:
  [[nodiscard]] std::string get_path(const std::string& name) const { return directory_ / name; }

  void save_matrix(const std::string& name, const sparse::Matrix& matrix) const {
    std::filesystem::create_directories(std::filesystem::path(get_path(name)).parent_path());
    io::write_file(get_path(name), io::to_petsc_binary(matrix));
  }

  [[nodiscard]] CommandResult run_command(const std::string& command) const {
    const int wait_status =
        // NOLINTNEXTLINE(bugprone-command-processor)
        std::system(base::format(
                        "export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 "
                        "OMPI_MCA_rmaps_base_oversubscribe=1 SOLVER_ADVISOR_MAX_WAIT_FRACTION=1 && "
                        "cd '{}' && PATH='{}':$PATH && ({}) >.stdout 2>.stderr",
                        get_path(""), SOLVER_ADVISOR_PROGRAMS, command)
                        .c_str());
    return {WEXITSTATUS(wait_status), io::read_file(get_path(".stdout")),
            io::read_file(get_path(".stderr"))};
  }

  void expect_exit(int expected_exit_code, const std::string& command,
                   const std::string& expected_error = "") const {
    const CommandResult result = run_command(command);
    EXPECT_EQ(result.exit_code, expected_exit_code)
        << command << '\n'
        << result.standard_output << result.standard_error;
    EXPECT_THAT(result.standard_error, ::testing::HasSubstr(expected_error)) << command;
  }

  // Returns the standard output of `command`, and fails the test if the exit code is not 0.
  [[nodiscard]] std::string read_output(const std::string& command) const {
    const CommandResult result = run_command(command);
    EXPECT_EQ(result.exit_code, 0) << command << '\n'
                                   << result.standard_output << result.standard_error;
    return result.standard_output;
  }

  [[nodiscard]] nlohmann::json read_json(const std::string& command) const {
    return nlohmann::json::parse(read_output(command));
  }

 private:
  TemporaryDirectory directory_;
};

}  // namespace solver_advisor::test
