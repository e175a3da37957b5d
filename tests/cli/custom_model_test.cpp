#include <algorithm>

#include "base/format.hpp"
#include "cli/command.hpp"
#include "dataset/synthetic_tables.hpp"
#include "dataset/tables.hpp"
#include "io/system_file.hpp"

namespace solver_advisor::test {
namespace {

using dataset::Measurement;
using dataset::Outcome;
using dataset::read_measurements;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::StartsWith;
using CustomModel = Shell;

TEST_F(CustomModel, IsTrainedFromCaptureAndUsedByCliAndKsp) {
  save_matrix("a", make_grid_matrix(20, 20, 0.5));
  io::write_file(get_path("candidates.txt"),
                 "tuned-sor: -ksp_type bcgs -pc_type sor -pc_sor_omega 1.1\n");
  const std::string application =
      "plain-application -f a -ksp_rtol 1e-9 -dll_append " SOLVER_ADVISOR_PLUG_IN
      " -ksp_type advisor";
  expect_exit(0,
              application +
                  " -advisor_capture m && solver-advisor collect m --out t.csv --budget 1m "
                  "--candidates candidates.txt --only tuned-sor && solver-advisor train t.csv "
                  "--out my.model",
              "1 of 1 files are timed");
  EXPECT_EQ(read_measurements(get_path("t.csv")).at(0).rtol, 1e-9);
  for (const std::string& command :
       {std::string("solver-advisor advise a --options"), std::string("solver-advisor solve a"),
        application + " -ksp_view"}) {
    const CommandResult result = run_command("SOLVER_ADVISOR_MODEL=my.model " + command);
    EXPECT_EQ(result.exit_code, 0) << result.standard_error;
    EXPECT_THAT(result.standard_output, HasSubstr("-pc_sor_omega 1.1")) << command;
  }
  expect_exit(2, "SOLVER_ADVISOR_MODEL=missing solver-advisor advise a",
              "SOLVER_ADVISOR_MODEL: missing");
  EXPECT_THAT(read_output("solver-advisor evaluate t.csv --model my.model"),
              ContainsRegex("your model +0.000"));
}

TEST_F(CustomModel, IsTimedWithCapturedGuessAndFields) {
  const sparse::Matrix grid = make_grid_matrix(12, 12);
  sparse::LinearSystem system{grid, std::vector<double>(144), std::vector<double>(144, 1), 1e-8};
  sparse::multiply_vector(grid, system.initial_guess, system.b);
  std::filesystem::create_directory(get_path("m"));
  io::write_file(get_path("m/solved"), io::to_petsc_binary(system));
  std::ranges::fill(system.initial_guess, 1 - 1e-4);
  for (int row = 0; row < 144; ++row) system.attachments.fields.push_back(row / 48);
  io::write_file(get_path("m/unsolved"), io::to_petsc_binary(system));
  io::write_file(get_path("candidates.txt"), "split: -pc_type fieldsplit -fieldsplit_2_pc_type lu");
  expect_exit(0, "solver-advisor collect m --out t.csv --candidates candidates.txt --only split",
              "guess already");
  const std::vector<Measurement> rows = read_measurements(get_path("t.csv"));
  ASSERT_EQ(rows.size(), 1);
  EXPECT_EQ(rows[0].rtol, 1e-4);
  EXPECT_EQ(rows[0].outcome, Outcome::converged) << rows[0].reason;
}

TEST_F(CustomModel, IsCollectedUnderLauncherAndMerged) {
  for (const int side_length : {8, 9, 10})
    save_matrix(base::format("m/={}", side_length), make_grid_matrix(side_length, side_length));
  expect_exit(0,
              "mpiexec -n 2 "
              "solver-advisor collect m --out t.csv --only lu-nd && "
              "SLURM_PROCID=2 SLURM_STEP_NUM_TASKS=3 solver-advisor collect m --out u.csv --only "
              "lu-nd,cg-icc0 && solver-advisor merge t.csv u.part3.csv --out all.csv");
  EXPECT_EQ(read_measurements(get_path("t.part2.csv")).at(0).matrix, "=9");
  EXPECT_EQ(read_measurements(get_path("all.csv")).size(), 3 + 1);
  EXPECT_THAT(io::read_file(get_path("all.csv")), HasSubstr("\n'=9,"));
}

// Writes t.csv, in which cg-jacobi is the fastest candidate on three grids. PETSc's default is
// stopped on two of them, and diverges on the third.
class TrainingReport : public Shell {
 protected:
  void SetUp() override {
    dataset::Tables tables = make_grid_tables(
        {10, 14, 18}, {{"cg-jacobi", 1e-5}, {"lu-nd", 1e-4}, {"petsc-default", 1e-4}});
    tables.rows[2].outcome = Outcome::timeout;
    tables.rows[5].outcome = Outcome::abandoned;
    tables.rows[8].outcome = Outcome::diverged;
    write_tables(get_path("t.csv"), tables);
  }
};

// The columns are the mean ARE, the slowdown, and the failed, stopped and untimed percentages.
constexpr const char* kPetscDefaultRow = "PETSc's default +9.000 +10.00 x +33.3% +66.7% +0.0%";

TEST_F(TrainingReport, OpensWithRecommendationAndDefinesTerms) {
  const std::string output = read_output("solver-advisor train t.csv --out m");
  EXPECT_THAT(output,
              StartsWith("Recommendation: always use cg-jacobi; these systems need no model.\n"
                         "PETSc options:\n  -ksp_type cg"));
  EXPECT_THAT(output, AllOf(ContainsRegex(kPetscDefaultRow), HasSubstr("\nWrote m: 3 systems")));
  for (const char* term : {"oracle", "ARE", "slowdown", "held out", "failed", "stopped", "untimed"})
    EXPECT_THAT(output, HasSubstr(base::format("\n{}  ", term)));
}

TEST_F(TrainingReport, QuotesModelPathInRecommendedCommand) {
  // The fastest candidate depends on the size, so no fixed candidate matches the custom model.
  dataset::Tables tables = make_grid_tables({10, 11, 12, 13, 14, 40, 41, 42, 43, 44},
                                            {{"cg-jacobi", 1e-5}, {"cg-ssor", 1e-5}});
  for (std::size_t index = 0; index < tables.rows.size(); index += 2)
    tables.rows[index + (index < 10 ? 0 : 1)].seconds *= 5;
  write_tables(get_path("t.csv"), tables);
  expect_exit(0,
              "solver-advisor train t.csv --out \"it's my model\" >report && "
              "eval \"$(grep '^  export' report)\" && test -f \"$SOLVER_ADVISOR_MODEL\"");
  EXPECT_THAT(io::read_file(get_path("report")), StartsWith("Recommendation: use your model.\n"));
}

TEST_F(TrainingReport, ExplainsMissingScoreForSingleMatrix) {
  write_tables(get_path("t.csv"), make_grid_tables({10}, {{"cg-jacobi", 1e-5}}));
  EXPECT_THAT(read_output("solver-advisor train t.csv --out m"),
              AllOf(HasSubstr("Your model has no score"), HasSubstr("\nWrote m:")));
}

TEST_F(TrainingReport, IsOmittedWithSkipComparison) {
  EXPECT_THAT(read_output("solver-advisor train t.csv --out m --skip-comparison"),
              StartsWith("Wrote m: 3 systems"));
}

TEST_F(TrainingReport, SeparatesStoppedFromFailedInEvaluateAndHtml) {
  expect_exit(0,
              "solver-advisor train t.csv --out m --skip-comparison && solver-advisor report t.csv "
              "--model m --out t.html");
  EXPECT_THAT(read_output("solver-advisor evaluate t.csv --model m"),
              ContainsRegex(kPetscDefaultRow));
  const nlohmann::json score =
      read_json("solver-advisor evaluate t.csv --model m --json")["groups"][0]["scores"].back();
  EXPECT_DOUBLE_EQ(score["failure_rate"].get<double>(), 1 / 3.0);
  EXPECT_DOUBLE_EQ(score["stopped_rate"].get<double>(), 2 / 3.0);
  EXPECT_EQ(score["untimed_rate"], 0);
  EXPECT_THAT(io::read_file(get_path("t.html")),
              AllOf(HasSubstr("<main><section class=wide><h2>Recommendation: always use cg-jacobi"),
                    HasSubstr("<td>10.00 x</td><td>33.3%</td><td>66.7%</td><td>0.0%</td>")));
}

using Evaluate = Shell;

TEST_F(Evaluate, ExplainsHowToGetTablesThatAreNotInstalled) {
  expect_exit(2,
              "mkdir bin && cp " SOLVER_ADVISOR_PROGRAMS
              "/solver-advisor bin && "
              "LD_LIBRARY_PATH=" SOLVER_ADVISOR_PROGRAMS
              "/../lib:$LD_LIBRARY_PATH bin/solver-advisor evaluate",
              "-DSOLVER_ADVISOR_INSTALL_TABLES=ON");
}

}  // namespace
}  // namespace solver_advisor::test
