#include "features/diagnoses.hpp"

#include <map>

#include "features/extract.hpp"
#include "features/row_statistics.hpp"
#include "grid_problems.hpp"
#include "support/support.hpp"

namespace solver_advisor::features {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

std::vector<std::string> list_diagnosis_kinds(const sparse::Matrix& matrix) {
  std::vector<std::string> names;
  for (const Diagnosis& diagnosis : diagnose_matrix(matrix)) names.push_back(diagnosis.kind);
  return names;
}

// Returns the five-point Laplacian with `transform` applied to each entry. Zeros are dropped.
template <class Transform>
sparse::Matrix make_transformed_grid(const Transform& transform) {
  test::DenseMatrix dense = test::to_dense(test::make_grid_matrix(12, 10));
  for (int row = 0; row < 120; ++row) {
    for (int column = 0; column < 120; ++column)
      dense[row][column] = transform(row, column, dense[row][column]);
  }
  return test::to_sparse(dense);
}

sparse::Matrix make_path_laplacian(double shift) {
  return test::to_sparse({{1 + shift, -1, 0}, {-1, 2, -1}, {0, -1, 1}});
}

double detect_block_size(const sparse::Matrix& matrix) {
  return extract_features(matrix, Stage::graph)[Feature::block_size];
}

TEST(Diagnoses, AreEmptyForRegularMatricesAtAnyScale) {
  EXPECT_THAT(list_diagnosis_kinds(test::make_grid_matrix(30, 20)), IsEmpty());
  EXPECT_THAT(list_diagnosis_kinds(test::make_grid_matrix(30, 20, 0.1, 1e300)), IsEmpty());
  EXPECT_THAT(list_diagnosis_kinds(test::to_sparse({{1, 0}, {0, 1e30}})), IsEmpty());
}

TEST(Diagnoses, AreEmptyForEliminatedBoundariesAndModerateRowScaling) {
  for (const double scale : {1e6, -1e6}) {
    EXPECT_THAT(list_diagnosis_kinds(make_transformed_grid([=](int row, int column, double value) {
                  return row < 12 || column < 12 ? static_cast<double>(row == column)
                                                 : scale * value;
                })),
                IsEmpty());
  }
  EXPECT_THAT(list_diagnosis_kinds(make_transformed_grid([](int row, int, double value) {
                return base::Random(row).draw_log_uniform(0.01, 100) * value;
              })),
              IsEmpty());
}

TEST(Diagnoses, DetectEachKindInIsolation) {
  EXPECT_THAT(list_diagnosis_kinds(make_transformed_grid(
                  [](int row, int column, double value) { return column <= row ? value : 0; })),
              ElementsAre("triangular"));
  EXPECT_THAT(list_diagnosis_kinds(make_path_laplacian(0)), ElementsAre("pure_neumann"));
  EXPECT_THAT(list_diagnosis_kinds(make_path_laplacian(1e-9)), ElementsAre("nearly_neumann"));
  EXPECT_THAT(list_diagnosis_kinds(test::make_grid_matrix(30, 20, 0, -1)),
              ElementsAre("negative_definite"));
  EXPECT_THAT(list_diagnosis_kinds(test::make_grid_matrix(30, 20, 5)),
              ElementsAre("convection_dominated"));
  EXPECT_THAT(list_diagnosis_kinds(make_transformed_grid(
                  [](int row, int column, double value) { return row == column ? 3 : value; })),
              ElementsAre("indefinite"));
  EXPECT_THAT(list_diagnosis_kinds(make_transformed_grid(
                  [](int row, int, double value) { return row % 2 == 0 ? 1e9 * value : value; })),
              ElementsAre("badly_scaled_rows"));
  EXPECT_THAT(list_diagnosis_kinds(test::to_sparse({{2, 0, 1}, {0, 2, 1}, {1, 1, 0}})),
              ElementsAre("saddle_point", "missing_diagonal"));
  EXPECT_THAT(list_diagnosis_kinds(test::to_sparse({{0, 2, 0}, {0, 0, 1}, {1, 0, 0}})),
              ElementsAre("zero_diagonal", "missing_diagonal"));
}

TEST(Diagnoses, ReportRowsInCallerIndexBase) {
  const auto make_dirichlet_matrix = [](double convection) {
    return make_transformed_grid([=](int row, int column, double value) {
      return row == 40 || row == 50 ? static_cast<double>(row == column)
                                    : value + (column == row + 1 ? convection * value : 0);
    });
  };
  EXPECT_THAT(diagnose_matrix(make_dirichlet_matrix(0)).at(0).finding,
              HasSubstr("symmetric except for 2 rows (the first is row 41)"));
  EXPECT_THAT(list_diagnosis_kinds(make_dirichlet_matrix(1e-4)), IsEmpty());
  const auto penalised = diagnose_matrix(make_transformed_grid(
      [](int row, int column, double value) { return row == 7 && column == 7 ? 1e30 : value; }));
  ASSERT_EQ(penalised.size(), 1);
  EXPECT_THAT(penalised[0].finding, HasSubstr("In row 8 the diagonal"));
}

TEST(Diagnoses, RecogniseGeneratedProblems) {
  const std::map<std::string, std::string> expected{
      {"anisotropic", "rough_diffusion"}, {"biharmonic", "not_diffusion"},
      {"control", "saddle_point"},        {"dirichlet", "dirichlet_rows"},
      {"flow", "saddle_point"},           {"kkt", "saddle_point"},
      {"meanvalue", "missing_diagonal"},  {"penalty", "penalty_rows"},
      {"rowscaled", "badly_scaled_rows"}};
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    const auto make_problem = [&](const std::string& kind) {
      return bench::make_grid_problem(kind, 2 + static_cast<int>(seed % 2), 2e4, seed);
    };
    for (const auto& [problem, kind] : expected)
      EXPECT_THAT(list_diagnosis_kinds(make_problem(problem).matrix), Contains(kind))
          << problem << seed;
    for (const char* problem : {"elasticity", "reaction", "poisson", "biharmonic"}) {
      const bench::GridProblem generated = make_problem(problem);
      EXPECT_EQ(detect_block_size(generated.matrix), generated.component_count) << problem << seed;
    }
  }
  EXPECT_THAT(list_diagnosis_kinds(bench::make_grid_problem("poisson", 3, 2e6, 1).matrix),
              Contains("heavy_fill"));
  EXPECT_THAT(list_diagnosis_kinds(bench::make_grid_problem("poisson", 2, 2e6, 1).matrix),
              Not(Contains("heavy_fill")));
}

TEST(Diagnoses, DetectNoBlocksInBandedMatrix) {
  EXPECT_EQ(detect_block_size(make_transformed_grid([](int row, int column, double) {
              return std::abs(row - column) <= 6 ? 1.0 : 0.0;
            })),
            1);
}

TEST(Diagnoses, DetectInconsistentRightHandSide) {
  EXPECT_THAT(explain_inconsistency(make_path_laplacian(0), std::vector{1.0, 0.0, 0.0}, 1e-8),
              HasSubstr("below 0.58"));
  EXPECT_EQ(explain_inconsistency(make_path_laplacian(0), std::vector{1.0, 0.0, -1.0}, 1e-8), "");
  EXPECT_EQ(explain_inconsistency(make_path_laplacian(0), std::vector{0.0, 0.0, 0.0}, 1e-8), "");
  EXPECT_EQ(explain_inconsistency(make_path_laplacian(1), std::vector{1.0, 0.0, 0.0}, 1e-8), "");
}

}  // namespace
}  // namespace solver_advisor::features
