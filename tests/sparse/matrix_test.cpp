#include "sparse/matrix.hpp"

#include <cmath>

#include "support/support.hpp"

namespace solver_advisor::sparse {
namespace {

using test::DenseMatrix;
using test::get_error_message;
using test::to_dense;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

struct CallerArrays {
  std::vector<int> offsets{0, 2, 3, 5};
  std::vector<int> indices{0, 2, 1, 0, 2};
  std::vector<double> values{1, 2, 3, 4, 5};
  int base = 0;
  Shape shape{3, 3};

  [[nodiscard]] Matrix make_matrix() const {
    return {shape, CompressedView<int>{offsets, indices, values, base}};
  }
  [[nodiscard]] std::string get_validation_error() const {
    return get_error_message([&] { return make_matrix(); });
  }
};

TEST(Matrix, ViewsSortedArraysInPlace) {
  const CallerArrays arrays;
  EXPECT_EQ(arrays.make_matrix().visit_view([](const auto& lines) { return lines.values.data(); }),
            arrays.values.data());
  EXPECT_EQ(to_dense(arrays.make_matrix()), (DenseMatrix{{1, 0, 2}, {0, 3, 0}, {4, 0, 5}}));
}

TEST(Matrix, SortsAndSumsDuplicatesInACopy) {
  const CallerArrays arrays{.offsets = {1, 4, 4, 6}, .indices = {3, 1, 3, 2, 1}, .base = 1};
  EXPECT_EQ(to_dense(arrays.make_matrix()), (DenseMatrix{{2, 0, 4}, {0, 0, 0}, {5, 4, 0}}));
  EXPECT_EQ(arrays.make_matrix().visit_view([](const auto& lines) { return lines.values.size(); }),
            4);
  EXPECT_THAT(arrays.indices, ElementsAre(3, 1, 3, 2, 1));
}

TEST(Matrix, MultipliesInEveryLayout) {
  const auto compute_spmv = [](const CallerArrays& arrays, bool transposed) {
    std::vector<double> y(3, -1);
    multiply_vector(arrays.make_matrix(), std::vector<double>{1, 10, 100}, y, transposed);
    return y;
  };
  const CallerArrays by_columns{.shape = {3, 3, Layout::by_columns}};
  const CallerArrays lower{{0, 1, 2, 4},
                           {0, 1, 0, 2},
                           {1, 3, 4, 5},
                           0,
                           {3, 3, Layout::by_rows, Storage::symmetric_triangle}};
  EXPECT_THAT(compute_spmv({}, false), ElementsAre(201, 30, 504));
  EXPECT_THAT(compute_spmv({}, true), ElementsAre(401, 30, 502));
  EXPECT_THAT(compute_spmv(by_columns, false), ElementsAre(401, 30, 502));
  EXPECT_THAT(compute_spmv(by_columns, true), ElementsAre(201, 30, 504));
  EXPECT_THAT(compute_spmv(lower, false), ElementsAre(401, 30, 504));
}

TEST(Matrix, ReportsInvalidArraysInCallerIndexBase) {
  EXPECT_THAT(CallerArrays{.base = 1}.get_validation_error(), HasSubstr("pass index_base 0"));
  EXPECT_THAT((CallerArrays{.offsets = {1, 3, 4, 6}}).get_validation_error(),
              HasSubstr("pass index_base 1"));
  EXPECT_THAT((CallerArrays{.offsets = {0, 3, 2, 5}}).get_validation_error(),
              HasSubstr("row 1 starts at offset 3"));
  EXPECT_THAT((CallerArrays{.offsets = {0, 2, 3, 9}}).get_validation_error(),
              HasSubstr("describe 9 entries"));
  EXPECT_THAT((CallerArrays{.indices = {0, 2, 1, 0, 3}}).get_validation_error(),
              HasSubstr("row 2 has column index 3"));
  EXPECT_THAT((CallerArrays{.indices = {0, 2, -1, 0, 2}, .shape = {3, 3, Layout::by_columns}})
                  .get_validation_error(),
              HasSubstr("column 1 has row index -1"));
  EXPECT_THAT((CallerArrays{.offsets = {1, 3, 4, 6},
                            .indices = {1, 3, 2, 1, 3},
                            .values = {1, 2, NAN, 4, 5},
                            .base = 1})
                  .get_validation_error(),
              HasSubstr("row 2, column 2 holds nan"));
  EXPECT_THAT((CallerArrays{.values = {1, 2, 3, -HUGE_VAL, 5}}).get_validation_error(),
              HasSubstr("row 2, column 0 holds -inf"));
  EXPECT_THAT((CallerArrays{.shape = {3, 3, Layout::by_rows, Storage::symmetric_triangle}})
                  .get_validation_error(),
              HasSubstr("both sides"));
  EXPECT_THAT((CallerArrays{.indices = {0, 0, 1, 0, 2}, .values = {1e308, 1e308, 1, 1, 1}})
                  .get_validation_error(),
              HasSubstr("overflow"));
}

TEST(ContentHash, HashesPatternAndValuesSeparately) {
  const std::string original = compute_content_hash(test::make_grid_matrix(4, 4));
  const std::string scaled = compute_content_hash(test::make_grid_matrix(4, 4, 0, 2));
  EXPECT_NE(original, scaled);
  EXPECT_EQ(original.substr(0, 9), scaled.substr(0, 9));
  EXPECT_NE(original.substr(0, 9), compute_content_hash(test::make_grid_matrix(2, 8)).substr(0, 9));
}

}  // namespace
}  // namespace solver_advisor::sparse
