#include "collect/launcher.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <string>
#include <vector>

namespace solver_advisor::collect {
namespace {

class LauncherTest : public ::testing::Test {
 protected:
  void SetUp() override { clear_launcher_environment(); }
  void TearDown() override {
    for (const std::string& name : variable_names_) unsetenv(name.c_str());
  }

  void set_variable(const std::string& name, const char* value) {
    setenv(name.c_str(), value, 1);
    variable_names_.push_back(name);
  }

 private:
  std::vector<std::string> variable_names_;
};

TEST_F(LauncherTest, ReadsTheRankOfAnSrunTask) {
  set_variable("SLURM_PROCID", "2");
  set_variable("SLURM_STEP_NUM_TASKS", "4");
  EXPECT_EQ(get_launcher_rank().index, 2);
  EXPECT_EQ(get_launcher_rank().count, 4);
}

TEST_F(LauncherTest, TreatsABatchScriptAsASingleProcess) {
  set_variable("SLURM_PROCID", "0");
  set_variable("SLURM_NTASKS", "4");
  EXPECT_EQ(get_launcher_rank().count, 1);
}

TEST_F(LauncherTest, ClearsOnlyTheLaunchersVariables) {
  set_variable("OMPI_COMM_WORLD_RANK", "0");
  set_variable("OMPI_COMM_WORLD_SIZE", "2");
  set_variable("OMPI_ALLOW_TEST_VARIABLE", "1");
  clear_launcher_environment();
  EXPECT_EQ(std::getenv("OMPI_COMM_WORLD_RANK"), nullptr);
  EXPECT_STREQ(std::getenv("OMPI_ALLOW_TEST_VARIABLE"), "1");
}

}  // namespace
}  // namespace solver_advisor::collect
