// Tests solver.h and solver.hpp in a process that links neither PETSc nor MPI.

#include <solver_advisor/solver.h>
#include <sys/mman.h>
#include <unistd.h>

#include <Eigen/Dense>
#include <Eigen/SparseCore>
#include <cfenv>
#include <csignal>
#include <cstring>
#include <set>
#include <solver_advisor/solver.hpp>
#include <thread>

#include "base/statistics.hpp"
#include "petsc/packages.h"
#include "sparse/residual.hpp"
#include "support/comma_locale.hpp"
#include "support/support.hpp"
#include "support/views.hpp"

namespace solver_advisor::test {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pointwise;

Solver copy_into_solver(const sparse::Matrix& matrix) {
  const auto& rows = matrix.get_csr_view();
  return {matrix.get_row_count(), std::ssize(rows.values), rows.offsets.data(), rows.indices.data(),
          rows.values.data()};
}

double solve_for_ones(Solver& solver, const sparse::Matrix& matrix) {
  const std::vector<double> b(matrix.get_row_count(), 1);
  return sparse::ResidualEvaluator(matrix).compute_residuals(solver.solve(b), b).unscaled;
}

template <class Function>
void expect_solver_error(solver_advisor_status status, const char* text, const Function& function) {
  try {
    function();
    ADD_FAILURE() << "no error for " << text;
  } catch (const Error& error) {
    EXPECT_EQ(error.status(), status) << error.what();
    EXPECT_THAT(error.what(), HasSubstr(text));
  }
}

TEST(Solver, ReportsTheTrueResidualAndTheConfiguration) {
  const sparse::Matrix matrix = make_grid_matrix(150, 150, 0.3);
  Solver solver = copy_into_solver(matrix);
  solver.set_tolerances(1e-5);
  const double residual = solve_for_ones(solver, matrix);
  const SolveResult result = solver.get_result();
  EXPECT_LE(residual, 1e-5);
  EXPECT_NEAR(result.relative_residual, residual, 1e-11);
  EXPECT_EQ(result.outcome, SOLVER_ADVISOR_CONVERGED);
  EXPECT_GT(result.iteration_count, 0);
  EXPECT_THAT(result.config_options, HasSubstr("-pc_type"));
}

TEST(Solver, UpdatesUnsortedDuplicateValuesOfColumnsFromIndexOne) {
  // The matrix is {{2, 1}, {0, 4}}, and its last entry is stored twice.
  const std::vector<std::int64_t> offsets{1, 2, 5};
  const std::vector<std::int64_t> rows{1, 2, 1, 2};
  std::vector<double> values{2, 1, 1, 3};
  Solver solver(2, 4, offsets.data(), rows.data(), values.data(), 1, SOLVER_ADVISOR_BY_COLUMNS);
  EXPECT_THAT(solver.solve({4, 8}), Pointwise(DoubleNear(1e-7), std::vector{1.0, 2.0}));
  values = {1, 1, 3, 1};
  solver.update_values(4, values.data());
  EXPECT_THAT(solver.solve({4, 8}), Pointwise(DoubleNear(1e-7), std::vector{-8.0, 4.0}));
}

TEST(Solver, AcceptsEigenMatricesTrianglesAndSeveralRightHandSides) {
  const Eigen::Matrix3d dense{{4, 1, 0}, {1, 3, -1}, {0, -1, 2}};
  const Eigen::Matrix<double, 3, 2, Eigen::RowMajor> b{{1, 0}, {2, 5}, {3, -1}};
  const Eigen::SparseMatrix<double> upper =
      Eigen::Matrix3d(dense.triangularView<Eigen::Upper>()).sparseView();
  Solver solver(upper, SOLVER_ADVISOR_ONE_TRIANGLE);
  EXPECT_TRUE((dense * solver.solve(b)).isApprox(b, 1e-7));
  solver.set_matrix(upper);
  EXPECT_TRUE((upper * solver.solve(2 * b.col(0))).isApprox(2 * b.col(0), 1e-7));
  expect_solver_error(SOLVER_ADVISOR_INVALID_MATRIX, "must be square",
                      [&] { solver.set_matrix(Eigen::SparseMatrix<double>(2, 3)); });
}

TEST(Solver, KeepsItsCopyAndReusesTheSetupForTheSamePattern) {
  const TemporaryDirectory directory;
  Solver solver = copy_into_solver(make_grid_matrix(60, 60));
  solver.set_option("guess", "0");
  solver.set_option("log", directory / "a log");
  EXPECT_LE(solve_for_ones(solver, make_grid_matrix(60, 60)), 1e-8);
  for (const sparse::Matrix& matrix :
       {make_grid_matrix(60, 60, 0, 1.01), make_grid_matrix(40, 90), make_grid_matrix(7, 5, 0.5)}) {
    const auto& rows = matrix.get_csr_view();
    solver.set_matrix(matrix.get_row_count(), std::ssize(rows.values), rows.offsets.data(),
                      rows.indices.data(), rows.values.data());
    EXPECT_LE(solve_for_ones(solver, matrix), 1e-8);
  }
  EXPECT_THAT(io::read_file(directory / "a log"),
              ::testing::ContainsRegex("ksp1 2 0 (reuse|refresh) "));
}

template <class Element>
const Element* map_read_only(std::span<const Element> elements) {
  void* const pages = mmap(nullptr, elements.size_bytes(), PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  std::memcpy(pages, elements.data(), elements.size_bytes());
  mprotect(pages, elements.size_bytes(), PROT_READ);
  return static_cast<const Element*>(pages);
}

TEST(Solver, NeverWritesToViewedArraysWithAnyCandidate) {
  const sparse::Matrix matrix = make_grid_matrix(90, 2);
  const auto& rows = matrix.get_csr_view();
  const Matrix view(180, 180, std::ssize(rows.values), map_read_only(rows.offsets),
                    map_read_only(rows.indices), map_read_only(rows.values));
  const std::vector<Recommendation> candidates =
      recommend(view, Request().packages(solver_advisor_petsc_packages));
  ASSERT_GT(candidates.size(), 20);
  Solver solver(view);
  for (const Recommendation& candidate : candidates) {
    solver.set_option("config", candidate.id);
    EXPECT_LE(solve_for_ones(solver, matrix), 1e-8) << candidate.id;
    EXPECT_EQ(solver.get_result().config_id, candidate.id);
  }
  expect_solver_error(SOLVER_ADVISOR_INVALID_ARGUMENT, "views a matrix",
                      [&] { solver.update_values(std::ssize(rows.values), rows.values.data()); });
}

TEST(Solver, IgnoresTheOutputArrayUnlessItIsTheGuess) {
  Solver solver = copy_into_solver(to_sparse({{2, 0}, {1, 1}}));
  std::vector<double> x{base::kUnknown, 1e300};
  const std::vector<double> b{2, 3};
  solver.solve(2, b.data(), nullptr, x.data());
  EXPECT_THAT(x, Pointwise(DoubleNear(1e-9), std::vector{1.0, 2.0}));
  solver.solve(2, b.data(), x.data(), x.data());
  EXPECT_EQ(solver.get_result().iteration_count, 0);
  std::vector<double> rhs_and_solution{4, 3};
  solver.solve(2, rhs_and_solution.data(), x.data(), rhs_and_solution.data());
  EXPECT_THAT(rhs_and_solution, Pointwise(DoubleNear(1e-7), std::vector{2.0, 1.0}));
  solver.solve(2, std::array{0.0, 0.0}.data(), x.data(), x.data());
  EXPECT_THAT(x, ElementsAre(0, 0));
}

TEST(Solver, FailsOnAnInconsistentSystemAndStaysUsable) {
  Solver solver = copy_into_solver(to_sparse({{1, -1}, {-1, 1}}));
  expect_solver_error(SOLVER_ADVISOR_NOT_CONVERGED, "the matrix is singular",
                      [&] { static_cast<void>(solver.solve({1, 0})); });
  EXPECT_EQ(solver.get_result().outcome, SOLVER_ADVISOR_INCONSISTENT);
  const std::vector<double> x = solver.solve({1, -1});
  EXPECT_NEAR(x[0] - x[1], 1, 1e-7);
}

TEST(Solver, RejectsAZeroRowWithoutIterating) {
  Solver solver = copy_into_solver(to_sparse({{2, 1}, {0, 0}}));
  expect_solver_error(SOLVER_ADVISOR_NOT_CONVERGED, "row at offset 1 is zero",
                      [&] { return solver.solve({1, 1}); });
  EXPECT_EQ(solver.get_result().iteration_count, 0);
}

TEST(Solver, SolvesForRightHandSidesWhoseNormIsNotRepresentable) {
  const sparse::Matrix matrix = make_grid_matrix(20, 20);
  Solver solver = copy_into_solver(matrix);
  solver.set_option("iterative_only", "1");
  const double expected = solver.solve(std::vector(400, 1.0)).front();
  for (const double scale : {1e-300, 1e300})
    EXPECT_NEAR(solver.solve(std::vector(400, scale)).front() / scale, expected, 1e-6);
  expect_solver_error(SOLVER_ADVISOR_NOT_CONVERGED, "overflows",
                      [&] { return solver.solve(std::vector(400, 1e308)); });
}

TEST(Solver, NamesTheInvalidParameterAndKeepsItsState) {
  const sparse::Matrix matrix = to_sparse({{2, 0}, {0, 4}});
  Solver solver = copy_into_solver(matrix);
  const std::vector<double> not_finite{1, base::kUnknown};
  const std::vector<int> offsets{0, 1, 2};
  const std::vector<int> indices{0, 2};
  constexpr auto kArgument = SOLVER_ADVISOR_INVALID_ARGUMENT;
  constexpr auto kMatrix = SOLVER_ADVISOR_INVALID_MATRIX;
  expect_solver_error(kArgument, "has not solved", [&] { return solver.get_result(); });
  expect_solver_error(kArgument, "`b` and `x` must", [&] { return solver.solve({1, 2, 3}); });
  expect_solver_error(kArgument, "`b` has the value nan", [&] { return solver.solve(not_finite); });
  expect_solver_error(kArgument, "`values` has 1",
                      [&] { solver.update_values(1, not_finite.data()); });
  expect_solver_error(kArgument, "`values` has the value nan",
                      [&] { solver.update_values(2, not_finite.data()); });
  expect_solver_error(kMatrix, "column index 2", [&] {
    solver.set_matrix(2, 2, offsets.data(), indices.data(), matrix.get_csr_view().values.data());
  });
  expect_solver_error(kArgument, "`rtol` is 1", [&] { solver.set_tolerances(1); });
  expect_solver_error(kArgument, "`atol` is -1", [&] { solver.set_tolerances(0.1, -1); });
  expect_solver_error(kArgument, "`max_iterations`", [&] { solver.set_tolerances(0.1, 0, 0); });
  expect_solver_error(kArgument, "no option `lg`", [&] { solver.set_option("lg", "a"); });
  expect_solver_error(kArgument, "no option", [&] { solver.set_option("report_only", "1"); });
  expect_solver_error(kArgument, "`exclude` cannot", [&] { solver.set_option("exclude", "zz"); });
  expect_solver_error(kArgument, "`config` cannot", [&] { solver.set_option("config", "zz"); });
  expect_solver_error(kMatrix, "not square", [] { Solver(make_view(to_sparse({{1, 2}}))); });
  EXPECT_LE(solve_for_ones(solver, matrix), 1e-8);
}

TEST(Solver, ServesConcurrentThreads) {
  std::vector<std::jthread> threads;
  for (const int side : {30, 40, 50, 60}) {
    threads.emplace_back([side] {
      const sparse::Matrix matrix = make_grid_matrix(side, side, 0.1);
      for (int repeat = 0; repeat < 10; ++repeat) {
        Solver solver = copy_into_solver(matrix);
        EXPECT_LE(solve_for_ones(solver, matrix), 1e-8);
      }
    });
  }
}

std::set<std::string> list_mpi_variables() {
  std::set<std::string> assignments;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view assignment = *entry;
    if (assignment.contains("MPI_") || assignment.contains("PMI")) assignments.emplace(assignment);
  }
  return assignments;
}

// CTest runs each case in a new process, so this one initialises MPI.
TEST(Solver, LeavesTheProcessStateUnchanged) {
  setenv("OMPI_COMM_WORLD_RANK", "1", 1);
  setenv("OMPI_COMM_WORLD_SIZE", "2", 1);
  const std::set<std::string> variables = list_mpi_variables();
  const ScopedCommaLocale locale;
  const sparse::Matrix matrix = make_grid_matrix(50, 50);
  feenableexcept(FE_INVALID | FE_DIVBYZERO);
  Solver solver = copy_into_solver(matrix);
  solver.set_option("memory_limit", "0.5e9");
  EXPECT_LE(solve_for_ones(solver, matrix), 1e-8);
  EXPECT_EQ(fedisableexcept(FE_ALL_EXCEPT), FE_INVALID | FE_DIVBYZERO);
  EXPECT_EQ(list_mpi_variables(), variables);
  EXPECT_EQ(std::signal(SIGSEGV, SIG_DFL), SIG_DFL);
  unsetenv("OMPI_COMM_WORLD_RANK");
  unsetenv("OMPI_COMM_WORLD_SIZE");
}

}  // namespace
}  // namespace solver_advisor::test
