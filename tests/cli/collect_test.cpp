#include <sched.h>

#include <array>
#include <set>

#include "base/format.hpp"
#include "cli/command.hpp"
#include "collect/collection.hpp"
#include "config/petsc_options.hpp"
#include "dataset/dataset.hpp"
#include "dataset/measurement.hpp"
#include "io/system_file.hpp"
#include "support/model_problems.hpp"

namespace solver_advisor::test {
namespace {

using dataset::Measurement;
using dataset::Outcome;
using ::testing::HasSubstr;

class CollectCommand : public Shell {
 protected:
  [[nodiscard]] std::vector<Measurement> read_rows(const std::string& table_name = "t.csv") const {
    return dataset::read_measurements(get_path(table_name));
  }

  [[nodiscard]] std::vector<Measurement> collect_rows(const sparse::Matrix& matrix,
                                                      const std::string& arguments) const {
    save_matrix("m/a", matrix);
    expect_exit(0, "solver-advisor collect m --out t.csv " + arguments);
    return read_rows();
  }
};

TEST_F(CollectCommand, RecordsNoTimingFromABusyCore) {
  if (!std::filesystem::exists("/proc/self/schedstat"))
    GTEST_SKIP() << "the kernel does not count waiting times";
  save_matrix("m/a", make_grid_matrix(150, 150));
  const std::string prefix = base::format("taskset -c {} ", sched_getcpu());
  const std::string command =
      prefix + "solver-advisor collect m --out t.csv --only cg-jacobi --time-limit 0.5";
  expect_exit(1,
              base::format("{} timeout 60 yes >/dev/null & trap \"kill $!\" EXIT; unset "
                           "SOLVER_ADVISOR_MAX_WAIT_FRACTION; {}",
                           prefix, command),
              "the core is busy");
  EXPECT_THAT(read_rows(), ::testing::IsEmpty());
  expect_exit(0, command);
  EXPECT_EQ(read_rows().size(), 1);
}

TEST_F(CollectCommand, RecordsTheResidualAndFillOfADirectSolve) {
  const Measurement row = collect_rows(make_grid_matrix(8, 8), "--only lu-nd").at(0);
  EXPECT_EQ(row.candidate, "lu-nd");
  EXPECT_EQ(row.outcome, Outcome::converged);
  EXPECT_LT(row.residual, 1e-12);
  // The matrix has 288 nonzeros.
  EXPECT_GT(row.factor_nonzeros, 288);
}

TEST_F(CollectCommand, AttributesOrderingTimeToTheSymbolicSetup) {
  // A narrow grid has little fill, so nested dissection dominates the setup. The symbolic time
  // would be near zero if the second setup repeated the ordering.
  const Measurement row = collect_rows(make_grid_matrix(2, 50'000), "--only lu-nd").at(0);
  EXPECT_GT(row.symbolic_seconds, 0.25 * row.setup_seconds);
}

TEST_F(CollectCommand, AttributesEliminationTimeToTheNumericSetup) {
  // Elimination in a wide band dominates the setup. The numeric time would be near zero if the
  // second setup reused the factor.
  const Measurement row = collect_rows(make_grid_matrix(200, 20), "--only lu-natural").at(0);
  EXPECT_GT(row.numeric_seconds, 0.1 * row.setup_seconds);
}

TEST_F(CollectCommand, FollowsThePaperProtocolOnRequest) {
  const Measurement row =
      collect_rows(make_grid_matrix(10, 10), "--only cg-jacobi --paper-protocol --race-factor 1000")
          .at(0);
  EXPECT_EQ(row.right_hand_sides, 10);
  EXPECT_EQ(row.runs, 100);
  EXPECT_THAT(row.history, ::testing::ContainsRegex("@-(9|1[0-9])\\.[0-9]+$"));
}

TEST_F(CollectCommand, TimesAPenalisedSystemUntilTheScaledResidualConverges) {
  const GridOptions grid{.side_length = 30, .boundary = Boundary::penalty};
  const std::vector<double> solution = make_smooth_solution(grid, 1, 1);
  sparse::LinearSystem system{.matrix = assemble_grids({grid}), .b = solution, .rtol = 1e-8};
  sparse::multiply_vector(system.matrix, solution, system.b);
  for (const double initial_value : {0.0, 1.0}) {
    system.initial_guess.assign(solution.size(), initial_value);
    const std::string name = base::format("guess{}", initial_value);
    std::filesystem::create_directory(get_path(name));
    io::write_file(get_path(name + "/system.petsc"), io::to_petsc_binary(system));
    expect_exit(0, base::format("solver-advisor collect {0} --out {0}.csv --only cg-icc0", name));
    const Measurement row = read_rows(name + ".csv").at(0);
    EXPECT_EQ(row.outcome, Outcome::converged) << name;
    // The unscaled residual meets the tolerance after one iteration.
    EXPECT_GT(row.iterations, 20) << name;
    EXPECT_LT(row.scaled_residual, 10 * row.rtol) << name;
  }
}

TEST_F(CollectCommand, ProducesTrainingDataOnTwoRanks) {
  save_matrix("m/a", make_grid_matrix(30, 30));
  expect_exit(0,
              "solver-advisor collect m --out t.csv --ranks 2 --only cg-icc0,cg-bjacobi-icc0 && "
              "solver-advisor train t.csv --out m1 --skip-comparison");
  const std::vector<Measurement> rows = read_rows();
  ASSERT_EQ(rows.size(), 1);
  EXPECT_EQ(rows[0].ranks, 2);
  EXPECT_EQ(rows[0].outcome, Outcome::converged);
  EXPECT_THAT(read_output("solver-advisor advise m/a --model m1 --ranks 6 --json"),
              HasSubstr("on 6 ranks are extrapolated from 2"));
}

TEST_F(CollectCommand, WritesShardsThatTrainAndEvaluateInAnyOrder) {
  for (const int side_length : {8, 12, 16}) {
    save_matrix(base::format("m/poisson{}", side_length),
                make_grid_matrix(side_length, side_length));
    save_matrix(base::format("m/convection{}", side_length),
                make_grid_matrix(side_length, side_length + 1, 0.5));
  }
  for (const int shard : {1, 2}) {
    expect_exit(0,
                base::format("solver-advisor collect m --out t{0}.csv --shard {0}/2 --only "
                             "lu-nd,cg-jacobi,petsc-default",
                             shard),
                "[3/3]");
  }
  // CG does not apply to the three convection matrices.
  EXPECT_EQ(read_rows("t1.csv").size() + read_rows("t2.csv").size(), 3 * 3 + 3 * 2);

  expect_exit(0,
              "solver-advisor train t1.csv t2.csv --out m1 --skip-comparison && "
              "solver-advisor train t2.csv t1.csv --out m2 --skip-comparison && cmp m1 m2");
  EXPECT_THAT(read_output("solver-advisor advise m/convection8 --model m1 --options"),
              HasSubstr("-pc_type lu"));
  const std::string evaluation = read_output("solver-advisor evaluate t1.csv t2.csv");
  EXPECT_THAT(evaluation, HasSubstr("all: 6 systems in 2 families"));
  EXPECT_EQ(read_output("solver-advisor evaluate t2.csv t1.csv"), evaluation);
}

TEST_F(CollectCommand, ResumesAfterSigkillWithoutDuplicateRows) {
  save_matrix("m/a", make_grid_matrix(30, 30, 0.2));
  expect_exit(137,
              "solver-advisor collect m --out t.csv & "
              "until [ $(cat t.csv | wc -l) -gt 3 ]; do sleep 0.01; done; kill -9 $!; wait $!");
  std::string complete_lines = io::read_file(get_path("t.csv"));
  complete_lines.resize(complete_lines.rfind('\n'));
  expect_exit(0, "solver-advisor collect m --out t.csv");
  EXPECT_THAT(io::read_file(get_path("t.csv")), ::testing::StartsWith(complete_lines));
  std::set<std::string> candidate_ids;
  for (const Measurement& row : read_rows())
    EXPECT_TRUE(candidate_ids.insert(row.candidate).second);
  EXPECT_THAT(candidate_ids, ::testing::Contains("richardson-jacobi"));
}

TEST_F(CollectCommand, SkipsAnUnreadableFileAndThenExitsWithTwo) {
  save_matrix("m/a", make_grid_matrix(3, 3));
  io::write_file(get_path("m/notes.txt"), "hello");
  expect_exit(2, "solver-advisor collect m --out t.csv --only lu-nd",
              "1 of 2 files could not be read");
  EXPECT_EQ(read_rows().size(), 1);
}

TEST_F(CollectCommand, RejectsAnUnknownCandidateId) {
  save_matrix("m/a", make_grid_matrix(3, 3));
  expect_exit(2, "solver-advisor collect m --out t.csv --only lu-nd,bcgs-ilu9", "'bcgs-ilu9'");
  EXPECT_FALSE(std::filesystem::exists(get_path("t.csv")));
}

TEST_F(CollectCommand, RejectsAShardOutOfRange) {
  expect_exit(2, "solver-advisor collect . --out t.csv --shard 3/2", "1/2 to 2/2, but is 3/2");
}

TEST_F(CollectCommand, ExcludesTheOpenBlasBufferFromTheMemoryLimit) {
  const std::vector<Measurement> rows = collect_rows(
      assemble_grids({{.side_length = 14, .dimension = 3}}), "--only cholmod --memory-limit 100M");
  EXPECT_EQ(rows.at(0).outcome, Outcome::converged);
}

TEST_F(CollectCommand, ContinuesAfterACandidateExceedsTheMemoryLimit) {
  // In the natural ordering, the factor needs over 1.5 GB.
  const std::vector<Measurement> rows =
      collect_rows(make_grid_matrix(2000, 40), "--only lu-natural,lu-rcm --memory-limit 600M");
  EXPECT_EQ(rows.at(0).outcome, Outcome::out_of_memory);
  EXPECT_EQ(rows.at(1).outcome, Outcome::converged);
}

TEST_F(CollectCommand, TimesTheOperatorOfACaptureOnTwoRanksAndStoresItsContext) {
  const sparse::LinearSystem system{
      .matrix = make_grid_matrix(5, 3),
      .b = std::vector<double>(15, 1),
      .initial_guess = std::vector<double>(15),
      .rtol = 1e-8,
      .attachments = {.discretisation = {.grid_shape = {5, 1, 1},
                                         .coordinate_dimension = 1,
                                         .mesh_level_count = 2},
                      .coordinates = {0, 1, 2, 3, 4},
                      .separate_operator = make_grid_matrix(5, 3, 0.5)}};
  std::filesystem::create_directory(get_path("m"));
  io::write_file(get_path("m/a"), io::to_petsc_binary(system));
  expect_exit(0, "solver-advisor collect m --out t.csv --ranks 2 --only petsc-default");
  const dataset::System timed = dataset::read_dataset({get_path("t.csv")}).systems.at(0);
  EXPECT_EQ(timed.context, config::make_problem_context(system));
  EXPECT_LT(read_rows().at(0).residual, 1e-7);
}

TEST_F(CollectCommand, TimesABuilderOnAStoredGridWhichAdviseOmits) {
  sparse::LinearSystem system{.matrix = make_grid_matrix(51, 41),
                              .b = std::vector<double>(2091, 1),
                              .initial_guess = std::vector<double>(2091),
                              .rtol = 1e-8};
  system.attachments.discretisation.grid_shape = {51, 41, 1};
  std::filesystem::create_directory(get_path("m"));
  io::write_file(get_path("m/a"), io::to_petsc_binary(system));
  for (const std::string rank_count : {"1", "2"})
    expect_exit(0, "solver-advisor collect m --out t.csv --only grid:cg --ranks " + rank_count);
  ASSERT_EQ(read_rows().size(), 2);
  for (const Measurement& row : read_rows()) {
    EXPECT_EQ(row.outcome, Outcome::converged) << row.reason;
    EXPECT_LT(row.iterations, 15);
  }
  EXPECT_THAT(read_output("solver-advisor advise m/a --top 1000"),
              ::testing::Not(HasSubstr("advisor_")));
}

// Proposes one configuration, for systems with a block size of 2 and no coarse meshes.
class BlockJacobiGenerator final : public config::CandidateGenerator {
 public:
  static constexpr const char* kId = "pbjacobi:2";

  void generate_candidates(const config::GeneratorInput& input,
                           config::GeneratorOutput& output) const override {
    if (input.context.block_size != 2 || input.context.mesh_level_count > 0) return;
    output.configs.push_back(config::parse_petsc_options(
        "-ksp_type cr -pc_type pbjacobi -ksp_norm_type unpreconditioned"));
    output.configs.back().id = kId;
  }
};

class GeneratedCandidates : public CollectCommand {
 protected:
  void SetUp() override {
    save_matrix("m/scalar", make_grid_matrix(9, 9));
    sparse::LinearSystem system{.matrix = make_grid_matrix(8, 8),
                                .b = std::vector<double>(64, 1),
                                .initial_guess = std::vector<double>(64),
                                .rtol = 1e-8};
    system.attachments.block_size = 2;
    // Generators must not see this count, because the file lacks the meshes.
    system.attachments.discretisation.mesh_level_count = 3;
    io::write_file(get_path("m/blocked.petsc"), io::to_petsc_binary(system));
    options.input_directory = get_path("m");
    options.table_path = get_path("t.csv");
    options.generators = generators_;
  }

  // Runs a collection, and returns the matrix name of each row of the generated candidate.
  [[nodiscard]] std::vector<std::string> collect_generated_rows() const {
    static_cast<void>(collect::collect_measurements(options, [](const std::string&) {}));
    std::vector<std::string> matrix_names;
    for (const Measurement& row : read_rows()) {
      if (row.candidate == BlockJacobiGenerator::kId) matrix_names.push_back(row.matrix);
    }
    return matrix_names;
  }

  collect::CollectOptions options{{.max_wait_fraction = 1}};

 private:
  BlockJacobiGenerator generator_;
  std::array<const config::CandidateGenerator*, 1> generators_{&generator_};
};

TEST_F(GeneratedCandidates, AreTimedOnlyOnTheSystemsForWhichTheyAreProposed) {
  EXPECT_THAT(collect_generated_rows(), ::testing::ElementsAre("blocked"));
}

TEST_F(GeneratedCandidates, AreTimedOnceUnderABudget) {
  options.budget_seconds = 100;
  options.candidate_ids = {"lu-nd", BlockJacobiGenerator::kId};
  EXPECT_THAT(collect_generated_rows(), ::testing::ElementsAre("blocked"));
  EXPECT_THAT(collect_generated_rows(), ::testing::ElementsAre("blocked"));
}

TEST_F(GeneratedCandidates, AreOmittedIfOtherCandidatesAreSelected) {
  options.candidate_ids = {"lu-nd"};
  EXPECT_THAT(collect_generated_rows(), ::testing::IsEmpty());
  EXPECT_EQ(read_rows().size(), 2);
}

class WorkerFailureTest : public CollectCommand {
 protected:
  // Sends a signal to the worker once it has used 70 clock ticks of CPU time. Unpreconditioned
  // GMRES takes many seconds on this matrix, so it is still running then. Returns the outcome of
  // GMRES, and checks that the next candidate converges.
  Outcome collect_with_signal(const std::string& signal_name, int time_limit_seconds) {
    const std::vector<Measurement> rows = collect_rows(
        make_grid_matrix(400, 400),
        base::format("--only gmres-none,lu-nd --time-limit {} --race-factor 1000 & "
                     "until worker=$(cat /proc/$!/task/*/children) && [ -n \"$worker\" ] && "
                     "[ $(cut -d' ' -f14 /proc/$((worker))/stat) -gt 70 ]; do sleep 0.02; done; "
                     "kill -{} $worker; wait $!",
                     time_limit_seconds, signal_name));
    EXPECT_EQ(rows.at(1).outcome, Outcome::converged);
    return rows.at(0).outcome;
  }
};

TEST_F(WorkerFailureTest, RecordsSigsegvAsACrash) {
  EXPECT_EQ(collect_with_signal("SEGV", 60), Outcome::crashed);
}

TEST_F(WorkerFailureTest, RecordsAnUnresponsiveWorkerAsATimeout) {
  EXPECT_EQ(collect_with_signal("STOP", 8), Outcome::timeout);
}

TEST_F(WorkerFailureTest, RecordsSigkillAsOutOfMemory) {
  EXPECT_EQ(collect_with_signal("KILL", 60), Outcome::out_of_memory);
}

}  // namespace
}  // namespace solver_advisor::test
