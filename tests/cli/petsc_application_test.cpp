// Tests the printed options and the plug-in in plain-application, an unmodified PETSc application.

#include "base/format.hpp"
#include "cli/command.hpp"

namespace solver_advisor::test {
namespace {

using ::testing::HasSubstr;

class PrintedOptions : public Shell {
 protected:
  // The matrix is diagonally dominant enough for the stationary iterations to converge.
  void SetUp() override { save_matrix("a", make_grid_matrix(90, 2)); }
};

TEST_F(PrintedOptions, ConvergeForEveryCandidateUnderAPrefix) {
  const nlohmann::json advice =
      read_json("solver-advisor advise a --json --top 999 --rtol 1e-8 --prefix flow_");
  ASSERT_GT(advice["recommendations"].size(), 30);
  for (const auto& recommendation : advice["recommendations"]) {
    expect_exit(0, "plain-application -f a -prefix flow_ " +
                       recommendation["petsc_options"].get<std::string>());
  }
  // This control shows that plain-application fails on an unused option.
  expect_exit(1, "plain-application -f a -ksp_rtol 1e-10 -pc_misspelt");
}

TEST_F(PrintedOptions, WorkInCommandSubstitution) {
  expect_exit(0, "plain-application -f a $(solver-advisor advise a --rtol 1e-8 --options)");
}

class PlugIn : public Shell {
 protected:
  void SetUp() override { save_matrix("a", make_grid_matrix(40, 40, 0.2)); }

  std::string plug_in_options =
      "-dll_append " SOLVER_ADVISOR_PLUG_IN " -ksp_type advisor -ksp_rtol 1e-8";
  std::string application_command = "plain-application -f a " + plug_in_options;
};

TEST_F(PlugIn, LoadsFromTheEnvironmentAndAppearsInTheViews) {
  EXPECT_THAT(
      read_output(base::format("PETSC_OPTIONS='{} -ksp_view -log_view' plain-application -f a",
                               plug_in_options)),
      ::testing::AllOf(HasSubstr("choice: "), HasSubstr("AdvisorAdvise")));
}

TEST_F(PlugIn, PrintsOneConvergedReasonPerSolve) {
  EXPECT_THAT(read_output(application_command + " -ksp_converged_reason"),
              ::testing::MatchesRegex(" *Linear solve converged[^\n]*\n"));
}

TEST_F(PlugIn, ListsItsOptionsInTheHelp) {
  EXPECT_THAT(run_command(application_command + " -help").standard_output,
              HasSubstr("-advisor_report_only"));
}

TEST_F(PlugIn, LeavesTheResidualHistoryUnchangedInReportOnlyMode) {
  const std::string monitor_options = " -ksp_rtol 1e-8 -ksp_monitor -ksp_gmres_restart 9";
  const std::string expected_history =
      run_command("plain-application -f a" + monitor_options).standard_output;
  ASSERT_THAT(expected_history, HasSubstr("KSP Residual norm"));
  EXPECT_THAT(
      run_command(application_command + monitor_options + " -advisor_report_only").standard_output,
      ::testing::AllOf(::testing::StartsWith("solver-advisor would have chosen"),
                       ::testing::EndsWith(expected_history)));
}

TEST_F(PlugIn, JudgesTheWholeSequenceInReportOnlyMode) {
  save_matrix("a", make_grid_matrix(150, 150, 0.2));
  const std::string output =
      run_command(application_command + " -advisor_report_only -solves 70 -ksp_max_it 3")
          .standard_output;
  const std::size_t start = output.find("advice for the whole sequence");
  ASSERT_NE(start, std::string::npos) << output;
  const nlohmann::json advice = read_json("solver-advisor advise a --json --right-hand-sides 64");
  const std::string choice = "choice: " + advice["recommendations"][0]["id"].get<std::string>();
  EXPECT_THAT(output.substr(start),
              ::testing::AllOf(HasSubstr("solves: 70, matrices: 1,"), HasSubstr(choice + '\n')));
}

TEST_F(PlugIn, PrintsASummaryWhoseOptionsReproduceTheChoice) {
  const std::string summary = read_output(application_command + " -advisor_summary -solves 3");
  EXPECT_THAT(summary, HasSubstr("solves: 3, failed: 0, setups: 1,"));
  const auto find_line = [&](const std::string& label) {
    const std::size_t start = summary.find(label) + label.size();
    return summary.substr(start, summary.find('\n', start) - start);
  };
  EXPECT_THAT(read_output(application_command + " -advisor_summary " + find_line("to pin it:")),
              HasSubstr("summary:" + find_line("summary:")));
  expect_exit(0, "plain-application -f a -ksp_rtol 1e-8 " + find_line("without the plug-in:"));
}

TEST_F(PlugIn, PinsAGeneratedConfigurationByItsId) {
  const std::string command = application_command + " -advisor_summary -advisor_config grid:fbcgs";
  expect_exit(0, "! " + command, "grid:fbcgs does not apply to this matrix");
  save_matrix("a", make_grid_matrix(50, 50, 0.2));
  EXPECT_THAT(read_output(command), ::testing::AllOf(HasSubstr("ksp with grid:fbcgs"),
                                                     ::testing::Not(HasSubstr("without the"))));
}

TEST_F(PlugIn, WritesTheCacheOnlyWhenLearning) {
  const std::string command = application_command + " -advisor_cache cache";
  expect_exit(0, command + " && test ! -e cache");
  expect_exit(0, "mpiexec -n 2 " + command + " -advisor_learn -solves 4");
  expect_exit(0, command + " -advisor_learn -solves 5");
  EXPECT_THAT(read_output("solver-advisor cache cache"),
              ::testing::AllOf(HasSubstr("nonzeros, 4 solves"), HasSubstr("nonzeros, 5 solves")));
  expect_exit(0, "cp cache copy && " + command + " && cmp cache copy");
  expect_exit(0, "! " + command + " -advisor_log cache && cmp cache copy", "would overwrite cache");
}

TEST_F(PlugIn, RefusesAnInvalidCacheBeforeSolving) {
  const std::string command = "! " + application_command + " -advisor_learn -advisor_cache ";
  expect_exit(0, "cp a copy && " + command + "a && cmp a copy", "a: this is not a cache");
  expect_exit(0, command + "missing/cache", "cannot write missing/cache");
  expect_exit(2, "solver-advisor cache a", "a: this is not a cache");
}

TEST_F(PlugIn, ReplaysALogUnderAPrefixWithAnotherAddress) {
  const auto make_command = [](const std::string& prefix, const std::string& options) {
    return base::format(
        "plain-application -f a -dll_append {0} -prefix {1} -prefix_push {1} -ksp_type advisor "
        "-ksp_rtol 1e-8 {2} -prefix_pop",
        SOLVER_ADVISOR_PLUG_IN, prefix, options);
  };
  expect_exit(0, make_command("solve_140211_", "-advisor_log log"));
  // Version 0.5 wrote the whole prefix.
  io::write_file(get_path("old"), "solve_140211_ksp1 1 0 set_up gmres-ilu1 reason\n");
  for (const std::string name : {"log", "old"}) {
    expect_exit(0, make_command("solve_9977553311_", "-advisor_log new -advisor_replay " + name));
    EXPECT_THAT(io::read_file(get_path("new")), HasSubstr("replayed from the log"));
  }
}

TEST_F(PlugIn, RejectsADifferentPetscVersion) {
  expect_exit(0, "! LD_PRELOAD=" SOLVER_ADVISOR_OTHER_VERSION " " + application_command,
              "this plug-in was built for PETSc 3.");
}

TEST_F(PlugIn, TruncatesTheLogOnlyAfterLockingIt) {
  const std::string command = application_command + " -advisor_log log";
  {
    const io::AppendFile other_writer(get_path("log"));
    other_writer.append_record("first process\n");
    expect_exit(0, "! " + command, "another process is writing log");
    EXPECT_EQ(io::read_file(get_path("log")), "first process\n");
  }
  expect_exit(0, command);
  EXPECT_THAT(io::read_file(get_path("log")), ::testing::StartsWith("ksp1 1 0 set_up"));
}

TEST_F(PlugIn, DoesNotOverwriteTheReplayedLog) {
  expect_exit(0, application_command + " -advisor_log log && cp log expected");
  expect_exit(0, "! " + application_command + " -advisor_log ./log -advisor_replay log",
              "Log to another file");
  expect_exit(0, "cmp log expected");
}

TEST_F(PlugIn, DoesNotOverwriteTheModelWithTheLog) {
  const std::string command = application_command + " -advisor_log log";
  std::filesystem::copy(SOLVER_ADVISOR_FIXTURES "/format-4.model", get_path("log"));
  expect_exit(0, "! " + command + " -advisor_model ./log", "Log to another file");
  expect_exit(0, "! SOLVER_ADVISOR_MODEL=log " + command, "Log to another file");
  expect_exit(0, "cmp log " SOLVER_ADVISOR_FIXTURES "/format-4.model");
}

}  // namespace
}  // namespace solver_advisor::test
