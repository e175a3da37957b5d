#include <array>

#include "test_helpers.hpp"

namespace solver_advisor::test {
namespace {

using ::testing::HasSubstr;

// Diagnoses the lower triangle of the negated 1D Laplacian, stored in `layout`.
Diagnosis diagnose_lower_triangle(int layout) {
  const std::array offsets{0, 1, 3, 5};
  const std::array indices{0, 0, 1, 1, 2};
  const std::array values{-2.0, 1.0, -2.0, 1.0, -2.0};
  return diagnose(Matrix(3, 3, 5, offsets.data(), indices.data(), values.data(), 0, layout)).at(0);
}

TEST(DiagnosesApi, ReturnsNoDiagnosisForLaplacian) {
  EXPECT_TRUE(diagnose(make_view(make_test_matrix())).empty());
}

TEST(DiagnosesApi, DetectsTriangularMatrix) {
  EXPECT_THAT(diagnose_lower_triangle(SOLVER_ADVISOR_BY_ROWS).finding,
              HasSubstr("lower triangular"));
}

TEST(DiagnosesApi, DetectsNegativeDefiniteMatrixFromOneTriangle) {
  const Diagnosis diagnosis = diagnose_lower_triangle(SOLVER_ADVISOR_ONE_TRIANGLE);
  EXPECT_EQ(diagnosis.kind, "negative_definite");
  EXPECT_THAT(diagnosis.remedy, HasSubstr("-1"));
}

}  // namespace
}  // namespace solver_advisor::test
