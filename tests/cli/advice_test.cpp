#include <algorithm>
#include <cmath>

#include "cli/command.hpp"
#include "support/model_problems.hpp"

namespace solver_advisor::test {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;

class AdviseCommand : public Shell {
 protected:
  void SetUp() override { save_matrix("a", make_grid_matrix(30, 30)); }

  // Returns the value of `key` for every recommendation, best first.
  [[nodiscard]] std::vector<nlohmann::json> list_values(const std::string& key,
                                                        const std::string& arguments = "") const {
    const nlohmann::json advice =
        read_json("solver-advisor advise a --json --top 999 " + arguments);
    std::vector<nlohmann::json> values;
    for (const auto& recommendation : advice.at("recommendations"))
      values.push_back(recommendation.at(key));
    EXPECT_FALSE(values.empty()) << arguments;
    return values;
  }
};

TEST_F(AdviseCommand, ListsTheTopCandidatesAsJson) {
  const nlohmann::json advice = read_json("solver-advisor advise a --json --top 3");
  EXPECT_EQ(advice.at("recommendations").size(), 3);
  EXPECT_GT(advice.at("advice_seconds"), 0);
}

TEST_F(AdviseCommand, PrintsTheSameOptionsInEveryFormat) {
  const std::string best_options = list_values("petsc_options", "--rtol 1e-6").at(0);
  EXPECT_THAT(best_options, ::testing::EndsWith("-ksp_rtol 1e-06"));
  EXPECT_EQ(read_output("solver-advisor advise a --options --rtol 1e-6"), best_options + "\n");
  EXPECT_THAT(read_output("solver-advisor advise a --rtol 1e-6"), HasSubstr(best_options));
}

TEST_F(AdviseCommand, ExcludesUnavailablePackages) {
  EXPECT_THAT(read_output("solver-advisor advise a --top 99 --packages mumps"),
              HasSubstr("solver_type mumps"));
  EXPECT_THAT(read_output("solver-advisor advise a --top 99 --packages ''"),
              Not(HasSubstr("solver_type")));
}

TEST_F(AdviseCommand, PrefersADirectSolverForManyRightHandSides) {
  EXPECT_EQ(list_values("method", "--right-hand-sides 500").at(0), "direct");
}

TEST_F(AdviseCommand, ExcludesDirectSolversOnRequest) {
  EXPECT_THAT(list_values("method", "--right-hand-sides 500 --iterative-only"),
              Not(Contains("direct")));
}

TEST_F(AdviseCommand, ExcludesCgForAnIndefiniteMatrix) {
  EXPECT_THAT(list_values("method"), Contains("cg"));
  EXPECT_THAT(list_values("method", "--structure indefinite"), Not(Contains("cg")));
}

TEST_F(AdviseCommand, ReportsAnUnmeasuredRankCount) {
  EXPECT_THAT(list_values("reason", "--ranks 8").at(0), HasSubstr("not measured"));
}

TEST_F(AdviseCommand, ExcludesCandidatesAboveTheMemoryLimit) {
  save_matrix("a", make_grid_matrix(60, 60));
  constexpr int kLimitBytes = 1 << 20;
  EXPECT_GT(std::ranges::max(list_values("memory_bytes")), kLimitBytes);
  EXPECT_LT(std::ranges::max(list_values("memory_bytes", "--memory-limit 1M")), kLimitBytes);
}

TEST_F(AdviseCommand, ExcludesFactorisationsWhoseSymbolicAnalysisExceedsTheMemoryLimit) {
  save_matrix("a", assemble_random_matrix(8000, 0));
  EXPECT_THAT(list_values("method", "--memory-limit 64M"), Not(Contains("direct")));
}

TEST_F(AdviseCommand, FailsIfNoCandidateFitsTheMemoryLimit) {
  expect_exit(2, "solver-advisor advise a --memory-limit 10", "Raise the memory limit");
}

TEST_F(AdviseCommand, DiagnosesAPureNeumannProblem) {
  save_matrix("a", to_sparse({{1, -1, 0}, {-1, 2, -1}, {0, -1, 1}}));
  EXPECT_EQ(read_json("solver-advisor advise a --json")["diagnoses"][0]["kind"], "pure_neumann");
}

TEST_F(AdviseCommand, SelectsThePreconditionedNormOnlyIfBoundaryRowsDominate) {
  const auto get_best_options = [&](const GridOptions& grid) {
    save_matrix("a", assemble_grids({grid}));
    return read_output("solver-advisor advise a --iterative-only --options");
  };
  const auto preconditioned_norm =
      ::testing::ContainsRegex("norm_type preconditioned|pc_side left");
  EXPECT_THAT(get_best_options({.boundary = Boundary::penalty, .penalty = 1e5}),
              preconditioned_norm);
  EXPECT_THAT(get_best_options({.boundary = Boundary::robin_penalty}), preconditioned_norm);
  EXPECT_THAT(get_best_options({.boundary = Boundary::identity_rows, .coefficient = 1e-3}),
              preconditioned_norm);
  EXPECT_THAT(get_best_options({.boundary = Boundary::identity_rows}), Not(preconditioned_norm));
  EXPECT_THAT(get_best_options({}), Not(preconditioned_norm));
}

// The matrix is diag(3, 4.5), with one stored zero.
class FeaturesCommand : public Shell {
 protected:
  void SetUp() override {
    io::write_file(get_path("a"),
                   "%%MatrixMarket matrix coordinate real general\n2 2 3\n1 1 3\n1 2 0\n2 2 4.5\n");
  }

  [[nodiscard]] nlohmann::json read_features(const std::string& arguments) const {
    return read_json("solver-advisor features --json " + arguments).at("features");
  }
};

TEST_F(FeaturesCommand, IgnoresStoredZeros) {
  const nlohmann::json features = read_features("a");
  EXPECT_EQ(features.at("rows"), 2);
  EXPECT_EQ(features.at("nonzeros"), 2);
  EXPECT_DOUBLE_EQ(features.at("frobenius_norm"), std::sqrt(29.25));
}

TEST_F(FeaturesCommand, AddsSpectralFeaturesOnRequest) {
  EXPECT_DOUBLE_EQ(read_features("a --advanced").at("spectral_radius"), 4.5);
}

TEST_F(FeaturesCommand, IncludesHints) {
  EXPECT_EQ(read_features("--hint order=2 a").at("order"), 2);
}

TEST_F(FeaturesCommand, PrintsATableByDefault) {
  EXPECT_THAT(read_output("solver-advisor features a"),
              ::testing::ContainsRegex("max_diagonal +4.5\n"));
}

}  // namespace
}  // namespace solver_advisor::test
