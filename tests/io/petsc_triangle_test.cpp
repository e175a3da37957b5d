#include "io/petsc_triangle.hpp"

#include "io/matrix_file.hpp"
#include "io/system_file.hpp"
#include "support/support.hpp"

namespace solver_advisor::io {
namespace {

using test::DenseMatrix;
using test::to_dense;
using test::to_sparse;
using ::testing::HasSubstr;

DenseMatrix make_dense_symmetric_matrix() {
  return {{9, 1, 2, 3}, {1, 8, 4, 5}, {2, 4, 7, 6}, {3, 5, 6, 9}};
}

// Stores the upper block triangle of `dense`, zeros included, as SBAIJ does.
sparse::Matrix extract_upper_blocks(const DenseMatrix& dense, int block_size) {
  std::vector<sparse::Triplet> triplets;
  for (int row = 0; row < std::ssize(dense); ++row) {
    for (int column = row - row % block_size; column < std::ssize(dense); ++column)
      triplets.push_back({row, column, dense[row][column]});
  }
  return sparse::assemble_matrix(std::ssize(dense), std::ssize(dense), triplets);
}

TEST(SbaijDetection, FindsTheBlockSize) {
  EXPECT_EQ(find_sbaij_block_size(extract_upper_blocks(make_dense_symmetric_matrix(), 1)), 1);
  EXPECT_EQ(find_sbaij_block_size(extract_upper_blocks(make_dense_symmetric_matrix(), 2)), 2);
}

TEST(SbaijDetection, AllowsAMissingDiagonalBlock) {
  EXPECT_EQ(
      find_sbaij_block_size(to_sparse({{9, 1, 2, 3}, {1, 8, 4, 5}, {0, 0, 0, 0}, {0, 0, 0, 0}})),
      2);
}

TEST(SbaijDetection, IgnoresUnambiguousMatrices) {
  for (const DenseMatrix& dense : {
           make_dense_symmetric_matrix(),
           DenseMatrix{{1, 0}, {0, 2}},
           DenseMatrix{{1, 0}, {3, 2}},
           DenseMatrix{{1, 2}, {3, 4}},
           DenseMatrix{{1, 2, 3}, {0, 4, 5}},
           DenseMatrix{{9, 1, 0, 0}, {1, 8, 0, 0}, {0, 0, 7, 6}, {0, 0, 6, 9}},
           DenseMatrix{{9, 1, 2, 3}, {-1, 8, 4, 5}, {0, 0, 7, 6}, {0, 0, 6, 9}},
           DenseMatrix{{9, 1, 2, 3}, {1, 8, 4, 5}, {0, 4, 7, 6}, {0, 0, 6, 9}},
       }) {
    EXPECT_EQ(find_sbaij_block_size(to_sparse(dense)), std::nullopt)
        << ::testing::PrintToString(dense);
  }
}

class PetscTriangleFile : public ::testing::Test {
 protected:
  TemporaryDirectory directory;
  std::string path = directory / "a.petsc";
  sparse::Matrix upper = extract_upper_blocks(make_dense_symmetric_matrix(), 1);
};

TEST_F(PetscTriangleFile, IsRejectedWithoutADeclaration) {
  write_file(path, to_petsc_binary(upper));
  write_file(path + ".info", "-matload_block_size 1\n");
  EXPECT_THAT(test::get_error_message([&] { return read_matrix(path); }), HasSubstr("SBAIJ"));
  EXPECT_THAT(test::get_error_message([&] { return read_system(path); }),
              HasSubstr("--petsc-triangle"));
}

TEST_F(PetscTriangleFile, IsMirroredWhetherOrNotDiagonalBlocksAreFilled) {
  for (const sparse::Matrix& stored :
       {upper, extract_upper_blocks(make_dense_symmetric_matrix(), 2),
        extract_upper_blocks(to_dense(upper), 2), extract_upper_blocks(to_dense(upper), 4)}) {
    write_file(path, to_petsc_binary(stored));
    EXPECT_EQ(to_dense(read_matrix(path, PetscTriangle::symmetric)), make_dense_symmetric_matrix());
    EXPECT_EQ(to_dense(read_matrix(path, PetscTriangle::triangular)), to_dense(stored));
  }
}

TEST_F(PetscTriangleFile, FollowsItsInfoFileUnlessOverridden) {
  write_file(path, to_petsc_binary(upper));
  write_file(path + ".info", "-matload_block_size 1\r\n# PETSc-triangle Symmetric\r\n");
  EXPECT_EQ(to_dense(read_matrix(path)), make_dense_symmetric_matrix());
  EXPECT_EQ(to_dense(read_matrix(path, PetscTriangle::triangular)), to_dense(upper));
}

TEST_F(PetscTriangleFile, IsDeclaredByWritePetscMatrix) {
  write_petsc_matrix(path, upper);
  EXPECT_EQ(to_dense(read_matrix(path)), to_dense(upper));
}

TEST_F(PetscTriangleFile, IsNeverMirroredInACapture) {
  write_file(path, to_petsc_binary(sparse::LinearSystem{upper, {1, 2, 3, 4}, {0, 0, 0, 0}}));
  EXPECT_EQ(to_dense(read_matrix(path)), to_dense(upper));
  EXPECT_EQ(to_dense(read_system(path, {PetscTriangle::symmetric}).matrix), to_dense(upper));
}

}  // namespace
}  // namespace solver_advisor::io
