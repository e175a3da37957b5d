#include "cli/command.hpp"
#include "platform/machine.hpp"

namespace solver_advisor::test {
namespace {

using ::testing::HasSubstr;

class SpmvCommand : public Shell {
 protected:
  void SetUp() override {
    save_matrix("grid.petsc", make_grid_matrix(40, 40));
    io::write_file(get_path("rectangular.mtx"),
                   "%%MatrixMarket matrix coordinate pattern general\n2 5 2\n1 4\n2 5\n");
  }

  std::string profile_arguments = " --json --profile " SOLVER_ADVISOR_FIXTURES "/format-1.profile";
};

TEST_F(SpmvCommand, PredictsAnIntervalForTheMachineOfAProfile) {
  const nlohmann::json json = read_json("solver-advisor spmv grid.petsc" + profile_arguments);
  EXPECT_GT(json.at("prediction_seconds"), 0);
  EXPECT_LT(json.at("low_seconds"), json.at("predicted_seconds"));
  EXPECT_GT(json.at("high_seconds"), json.at("predicted_seconds"));
  EXPECT_EQ(json.at("busy_cores"), 2);
}

TEST_F(SpmvCommand, AgreesWithTheAdviseCommand) {
  EXPECT_EQ(
      read_json("solver-advisor advise grid.petsc" +
                profile_arguments)["spmv"]["predicted_seconds"],
      read_json("solver-advisor spmv grid.petsc" + profile_arguments).at("predicted_seconds"));
}

TEST_F(SpmvCommand, PrintsThePredictionAsText) {
  EXPECT_THAT(read_output("solver-advisor spmv rectangular.mtx"), HasSubstr("with 1 busy core."));
  EXPECT_THAT(read_output("solver-advisor advise grid.petsc"),
              HasSubstr("Predicted time per MatMult"));
}

TEST_F(SpmvCommand, RejectsInvalidInputFiles) {
  expect_exit(2, "solver-advisor spmv missing.mtx", "missing.mtx");
  expect_exit(2, "solver-advisor spmv rectangular.mtx --profile rectangular.mtx", "not a profile");
}

#ifdef SOLVER_ADVISOR_HAS_PETSC

TEST_F(SpmvCommand, MeasuresARectangularPattern) {
  const nlohmann::json json = read_json("solver-advisor spmv rectangular.mtx --measure --json");
  const double measured_seconds = json.at("measured_seconds");
  EXPECT_GT(measured_seconds, 0);
  EXPECT_DOUBLE_EQ(json.at("relative_error"),
                   json.at("predicted_seconds").get<double>() / measured_seconds - 1);
}

using CalibrateCommand = SpmvCommand;

TEST_F(CalibrateCommand, UsesAllCoresDespiteOpenMpBinding) {
  expect_exit(0,
              "OMP_PROC_BIND=true solver-advisor calibrate --seconds 1 --busy-cores all "
              "--mat-type seqsell");
  const nlohmann::json json =
      read_json("solver-advisor spmv grid.petsc --json --measure --profile solver-advisor.profile");
  EXPECT_EQ(json.at("calibrated"), true);
  EXPECT_EQ(json.at("busy_cores"), platform::count_usable_cores());
}

TEST_F(CalibrateCommand, RejectsInvalidArgumentsBeforeTiming) {
  expect_exit(1, "solver-advisor calibrate --out missing/p", "cannot write missing/p");
  expect_exit(1, "solver-advisor calibrate --mat-type invalid_type", "invalid_type");
  expect_exit(2, "solver-advisor calibrate --busy-cores 100000", "may use only");
  expect_exit(2, "solver-advisor calibrate --busy-cores 0", "positive");
}

using SpmvStudy = Shell;

TEST_F(SpmvStudy, RunsEverySubcommandOnASmallCorpus) {
  const std::string corpus_arguments = " --generated 22 --most-entries 150000";
  expect_exit(0, "spmv-study time t.csv --generated 5 --most-entries 150000");
  expect_exit(0, "spmv-study time t.csv" + corpus_arguments);
  EXPECT_EQ(read_output("wc -l <t.csv"), "47\n");
  EXPECT_THAT(
      read_output("spmv-study accuracy t.csv --folds 2 --effort 0.05 --out p" + corpus_arguments),
      HasSubstr("measuring twice"));
  EXPECT_THAT(read_output("spmv-study migration t.csv --profile p" + corpus_arguments),
              HasSubstr("calibrated"));
  expect_exit(1, "spmv-study migration t.csv --most-entries 1000",
              "is not the pattern of that name");
  expect_exit(0,
              "spmv-study block-sizes --sizes 250,5000 --epochs 1 --trials 1" + corpus_arguments);
  EXPECT_THAT(io::read_file(get_path("block-sizes.svg")), HasSubstr("CNN-R2"));
}

#endif

}  // namespace
}  // namespace solver_advisor::test
