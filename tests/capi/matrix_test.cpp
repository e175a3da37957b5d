#include <Eigen/SparseCore>
#include <array>
#include <cstdint>

#include "io/files.hpp"
#include "test_helpers.hpp"

namespace solver_advisor::test {
namespace {

using ::testing::HasSubstr;
using CsrMatrix = Eigen::SparseMatrix<double, Eigen::RowMajor>;
using CscMatrix = Eigen::SparseMatrix<double, Eigen::ColMajor>;

CsrMatrix to_eigen(const sparse::Matrix& matrix) {
  const auto& view = matrix.get_csr_view();
  return Eigen::Map<const CsrMatrix>(view.get_line_count(), view.get_line_count(),
                                     std::ssize(view.values), view.offsets.data(),
                                     view.indices.data(), view.values.data());
}

// Returns the error for a matrix with two rows whose second entry is in column 2.
std::string get_creation_error(solver_advisor_status expected_status, int column_count,
                               int index_base = 0, int layout = 0, bool has_values = true) {
  const std::array offsets{0, 1, 2};
  const std::array indices{0, 2};
  const std::array values{1.0, 1.0};
  return get_api_error(expected_status, [&] {
    return Matrix(2, column_count, 2, offsets.data(), indices.data(),
                  has_values ? values.data() : nullptr, index_base, layout);
  });
}

TEST(MatrixApi, RankingIsIndependentOfStorageOrderAndIndexWidth) {
  const CsrMatrix matrix = to_eigen(make_test_matrix(0.4));
  const auto expected = get_ids(recommend(matrix));
  EXPECT_EQ(get_ids(recommend(CscMatrix(matrix))), expected);
  EXPECT_EQ(get_ids(recommend(Eigen::SparseMatrix<double, Eigen::RowMajor, std::int64_t>(matrix))),
            expected);
}

TEST(MatrixApi, RankingIsIndependentOfScale) {
  EXPECT_EQ(get_ids(recommend(make_view(make_test_matrix(0.4, 0x1p600)))),
            get_ids(rank_test_matrix({}, 0.4)));
}

TEST(MatrixApi, RankingOfOneTriangleEqualsThatOfFullMatrix) {
  const CscMatrix lower = to_eigen(make_test_matrix()).triangularView<Eigen::Lower>();
  EXPECT_EQ(get_ids(recommend({lower, SOLVER_ADVISOR_ONE_TRIANGLE})), get_ids(rank_test_matrix()));
}

TEST(MatrixApi, SpmvTimeOfOneTriangleEqualsThatOfFullMatrix) {
  const CsrMatrix matrix = to_eigen(make_grid_matrix(70, 50));
  const CscMatrix lower = matrix.triangularView<Eigen::Lower>();
  EXPECT_EQ(predict_spmv(Matrix(lower, SOLVER_ADVISOR_ONE_TRIANGLE)).seconds,
            predict_spmv(matrix).seconds);
}

TEST(MatrixApi, SpmvTimeOfRectangularMatrixIsIndependentOfStorageOrder) {
  const CsrMatrix matrix = to_eigen(make_grid_matrix(70, 50)).topRows(1000);
  const double expected = predict_spmv(matrix).seconds;
  EXPECT_EQ(predict_spmv(Matrix(matrix)).seconds, expected);
  EXPECT_EQ(predict_spmv(CscMatrix(matrix)).seconds, expected);
}

TEST(MatrixApi, ViewsEigenMatrixWithoutCopying) {
  CscMatrix matrix = to_eigen(make_test_matrix());
  const Matrix view(matrix);
  matrix.coeffRef(0, 0) = 7;
  EXPECT_EQ(compute_features(view).at("max_diagonal"), 7);
}

TEST(MatrixApi, RejectsUncompressedEigenMatrix) {
  CsrMatrix matrix = to_eigen(make_test_matrix());
  matrix.uncompress();
  EXPECT_THAT(get_api_error(SOLVER_ADVISOR_INVALID_MATRIX, [&] { return Matrix(matrix); }),
              HasSubstr("makeCompressed"));
}

TEST(MatrixApi, RejectsColumnIndexOutOfRange) {
  EXPECT_THAT(get_creation_error(SOLVER_ADVISOR_INVALID_MATRIX, 2),
              ::testing::StartsWith("solver_advisor_matrix_create_i32: row 1 has column index 2"));
}

TEST(MatrixApi, RejectsNegativeColumnCount) {
  EXPECT_THAT(get_creation_error(SOLVER_ADVISOR_INVALID_MATRIX, -1),
              HasSubstr("`column_count` -1"));
}

TEST(MatrixApi, RejectsInvalidIndexBase) {
  EXPECT_THAT(get_creation_error(SOLVER_ADVISOR_INVALID_ARGUMENT, 3, 2),
              HasSubstr("`index_base` is 2"));
}

TEST(MatrixApi, RejectsInvalidLayout) {
  EXPECT_THAT(get_creation_error(SOLVER_ADVISOR_INVALID_ARGUMENT, 3, 0, 4),
              HasSubstr("`layout` is 4"));
}

TEST(MatrixApi, RejectsNullValues) {
  EXPECT_THAT(get_creation_error(SOLVER_ADVISOR_INVALID_ARGUMENT, 3, 0, 0, false),
              HasSubstr("`values` is NULL"));
}

TEST(MatrixApi, RejectsMalformedFile) {
  const TemporaryDirectory directory;
  io::write_file(directory / "malformed", "text");
  EXPECT_THAT(get_api_error(SOLVER_ADVISOR_INVALID_FILE,
                            [&] { return Matrix::read(directory / "malformed"); }),
              HasSubstr("malformed: line 1"));
}

}  // namespace
}  // namespace solver_advisor::test
