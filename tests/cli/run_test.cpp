// Tests `solver-advisor run` on plain-application, an unmodified PETSc application.

#include "cli/command.hpp"

namespace solver_advisor::test {
namespace {

class RunCommand : public Shell {
 protected:
  void SetUp() override { save_matrix("a", make_grid_matrix(40, 40, 0.2)); }

  // plain-application fails if the residual is large, or if an option is unused.
  [[nodiscard]] std::string run_application(const std::string& options) const {
    return read_output("solver-advisor run -- plain-application -f a " + options);
  }

  static auto has_one_summary(const std::string& title) {
    return ::testing::AllOf(::testing::StartsWith("solver-advisor summary: " + title),
                            ::testing::Not(::testing::ContainsRegex("\nsolver-advisor")));
  }
};

TEST_F(RunCommand, AdvisesAnyPrefixWithUnprefixedAdvisorOptions) {
  EXPECT_THAT(run_application("-prefix flow_ -flow_ksp_rtol 1e-8 -flow_ksp_type bcgs "
                              "-advisor_config lu-amd"),
              has_one_summary("flow_ksp with lu-amd"));
}

TEST_F(RunCommand, ReplacesAFactorisationAndPrintsOptionsThatPinTheChoice) {
  const std::string output = run_application("-prefix u_ -u_ksp_type preonly -u_pc_type lu");
  EXPECT_THAT(output, has_one_summary("u_pc with "));
  const std::size_t start = output.find("-u_pc_type advisor -u_advisor_config");
  ASSERT_NE(start, std::string::npos) << output;
  expect_exit(
      0, "plain-application -f a -prefix u_ -u_ksp_type preonly -dll_append " SOLVER_ADVISOR_PLUG_IN
         " " +
             output.substr(start, output.find('\n', start) - start));
}

TEST_F(RunCommand, RestoresTheFactorisationAfterAFailedSolve) {
  EXPECT_THAT(run_application("-ksp_type preonly -pc_type lu -solves 3 -advisor_memory_limit 1"),
              ::testing::HasSubstr("solves: 1, failed: 1"));
}

TEST_F(RunCommand, LeavesConfiguredAndInnerSolversUnchanged) {
  for (const char* options :
       {"-pc_type bjacobi -pc_bjacobi_blocks 2 -sub_pc_type lu",
        "-ksp_type fgmres -pc_type ksp -ksp_ksp_type gmres",
        "-pc_type gamg -pc_gamg_coarse_eq_limit 900 -mg_levels_ksp_type gmres -ksp_type fgmres"}) {
    EXPECT_THAT(run_application(std::string("-ksp_rtol 1e-10 ") + options),
                ::testing::MatchesRegex(
                    "solver-advisor: no solver was advised.\n"
                    "solver-advisor: ksp runs the program's solver, because the program has "
                    "chosen the preconditioner [a-z]+. [^\n]*\n"));
  }
}

TEST_F(RunCommand, GivesTheReasonForEachSolverWithoutAdvice) {
  for (const auto& [options, reason] :
       {std::pair("-mat_type dense", "its matrix is not square, sparse"),
        {"-ksp_norm_type preconditioned", "norm type"},
        {"-advisor_report_only", "-advisor_report_only is set"},
        {"-pc_type lu -advisor_report_only", "would have chosen"},
        {"-ksp_type lsqr -pc_type none", "has not used a KSP of a general-purpose type"}}) {
    EXPECT_THAT(run_application(std::string("-ksp_rtol 1e-10 ") + options),
                ::testing::AllOf(::testing::HasSubstr("no solver was advised"),
                                 ::testing::HasSubstr(reason)));
  }
}

TEST_F(RunCommand, PrintsOneSummaryOutsideAndInsideALauncher) {
  for (const char* prefix :
       {"solver-advisor run -- mpiexec -n 2", "mpiexec -n 2 solver-advisor run --"}) {
    const CommandResult result = run_command(
        base::format("PETSC_OPTIONS='-ksp_rtol 1e-8' {} plain-application -f a", prefix));
    EXPECT_EQ(result.exit_code, 0);
    EXPECT_THAT(result.standard_output, has_one_summary("ksp with "));
    EXPECT_EQ(result.standard_error, "");
  }
}

TEST_F(RunCommand, PassesOnArgumentsExitCodesAndSignals) {
  EXPECT_EQ(read_output("solver-advisor run printf '%s|' '[a,b]' '' --help -- run"),
            "[a,b]||--help|--|run|");
  expect_exit(7, "solver-advisor run -- sh -c 'exit 7'", "no process on this host has loaded");
  expect_exit(7, "env --ignore-signal=CHLD solver-advisor run -- sh -c 'exit 7'");
  expect_exit(143, "solver-advisor run -- sh -c 'sleep 0.2; kill $PPID; exec sleep 60'");
  expect_exit(2, "solver-advisor run -- ./missing", "cannot run ./missing");
  expect_exit(2, "solver-advisor run --", "COMMAND is required");
  expect_exit(0, "! solver-advisor run -- plain-application -f missing", "without PetscFinalize()");
}

}  // namespace
}  // namespace solver_advisor::test
