// Tests how the commands that need PETSc handle their input and output files.

#include <cmath>

#include "cli/command.hpp"
#include "io/system_file.hpp"
#include "support/petsc_encoder.hpp"

namespace solver_advisor::test {
namespace {

using namespace std::string_literals;
using ::testing::HasSubstr;

class SolveFiles : public Shell {
 protected:
  void expect_solution(const std::string& arguments, const std::string& expected_source,
                       const std::vector<double>& expected_x) const {
    EXPECT_EQ(read_json("solver-advisor solve --json --out x " + arguments)["rhs_source"],
              expected_source);
    EXPECT_THAT(io::read_vector(get_path("x")),
                ::testing::Pointwise(::testing::DoubleNear(1e-6), expected_x));
  }

  sparse::Matrix matrix = to_sparse({{4, 1}, {2, 5}});
};

TEST_F(SolveFiles, UsesTheStoredRhsUnlessOverridden) {
  const PetscEncoder encoder{.index_width = 8};
  io::write_file(get_path("a"), encoder.encode_matrix(matrix) + encoder.encode_vector({6, 12}));
  io::write_file(get_path("b.txt"), "3\r\n-3\r\n");
  expect_solution("a", "matrix_file", {1, 2});
  expect_solution("a --rhs b.txt", "rhs_file", {1, -1});
  EXPECT_THAT(read_output("solver-advisor solve a"), HasSubstr("first vector stored in a"));
}

TEST_F(SolveFiles, AcceptsAStoredRhsOfZeros) {
  io::write_file(get_path("a"), io::to_petsc_binary(matrix) + PetscEncoder{}.encode_vector({0, 0}));
  expect_solution("a", "matrix_file", {0, 0});
}

TEST_F(SolveFiles, RejectsAnRhsOfTheWrongLength) {
  save_matrix("a", matrix);
  io::write_file(get_path("b.txt"), "2\n6\n12\n");
  expect_exit(2, "solver-advisor solve a --rhs b.txt", "has 3 entries, but the matrix has 2 rows");
}

TEST_F(SolveFiles, RejectsAnRhsWithSeveralColumns) {
  save_matrix("a", matrix);
  expect_exit(2, "solver-advisor solve a --rhs a", "one column");
}

TEST_F(SolveFiles, UsesTheNullSpaceOfACapture) {
  sparse::LinearSystem system{
      to_sparse({{1, -1, 0}, {-1, 2, -1}, {0, -1, 1}}), {1, 0, -1}, {0, 0, 0}};
  system.attachments.null_space.assign(3, 1 / std::sqrt(3.0));
  io::write_file(get_path("a"), io::to_petsc_binary(system));
  expect_solution("a", "matrix_file", {1, 0, -1});
}

TEST_F(SolveFiles, SolvesWithTheSeparateOperatorOfACapture) {
  sparse::LinearSystem system{to_sparse({{4, 0}, {0, 5}}), {6, 12}, {0, 0}};
  system.attachments.separate_operator = matrix;
  io::write_file(get_path("a"), io::to_petsc_binary(system));
  expect_solution("a", "matrix_file", {1, 2});
}

TEST_F(SolveFiles, IgnoresTheNullSpaceOfAnotherOperator) {
  sparse::LinearSystem system{matrix, {6, 12}, {0, 0}};
  system.attachments.null_space.assign(2, 1 / std::sqrt(2.0));
  io::write_file(get_path("a"), io::to_petsc_binary(system));
  expect_solution("a", "matrix_file", {1, 2});
}

TEST_F(SolveFiles, GeneratesAConsistentRhsForSingularMatrices) {
  for (const DenseMatrix& singular_matrix : {
           DenseMatrix{{1, -1, 0}, {-1, 2, -1}, {0, -1, 1}},
           DenseMatrix{{1, -1, 0, 0}, {-1, 1, 0, 0}, {0, 0, 3, -3}, {0, 0, -3, 3}},
           DenseMatrix{{1, -2, 1}, {-2, 4, -2}, {1, -2, 1}},
           DenseMatrix{{1, -1, 0}, {-3, 4, -1}, {0, -3, 3}},
       }) {
    save_matrix("a", to_sparse(singular_matrix));
    EXPECT_EQ(read_json("solver-advisor solve a --json")["rhs_source"], "generated");
  }
  EXPECT_THAT(read_output("solver-advisor solve a"), HasSubstr("right-hand side is generated"));
}

TEST_F(SolveFiles, SolvesAnUpperTriangleOnlyAsDeclared) {
  save_matrix("m/a", to_sparse({{2, -1}, {0, 2}}));
  io::write_file(get_path("b"), "3\n6\n");
  expect_exit(2, "solver-advisor solve m/a --rhs b", "SBAIJ");
  expect_exit(2, "solver-advisor collect m --out t.csv --only lu-nd", "SBAIJ");
  expect_exit(0, "solver-advisor collect m --out t.csv --only lu-nd --petsc-triangle symmetric");
  expect_solution("m/a --rhs b --petsc-triangle symmetric", "rhs_file", {4, 5});
  expect_solution("m/a --rhs b --petsc-triangle triangular", "rhs_file", {3, 3});
}

TEST_F(SolveFiles, DoesNotOverwriteAnInput) {
  save_matrix("m/a", matrix);
  io::write_file(get_path("b"), "6\n12\n");
  std::filesystem::copy(SOLVER_ADVISOR_FIXTURES "/format-4.model", get_path("model"));
  expect_exit(0, "ln -s m/a symlink && ln m/a hardlink && cksum m/a b model >checksums");
  for (const char* output_path : {"m/a", "m/../m/a", "symlink", "hardlink", "b", "model"}) {
    expect_exit(2,
                "SOLVER_ADVISOR_MODEL=model solver-advisor solve m/a --rhs b --out "s + output_path,
                "would replace the input");
  }
  expect_exit(2, "solver-advisor collect m --out hardlink", "would replace the input");
  expect_exit(0, "cksum m/a b model | cmp - checksums");
}

}  // namespace
}  // namespace solver_advisor::test
