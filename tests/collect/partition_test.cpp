#include "collect/partition.hpp"

#include "features/extract.hpp"
#include "support/support.hpp"

namespace solver_advisor::collect {
namespace {

using ::testing::ElementsAre;

Partition bisect_matrix(const sparse::Matrix& matrix) {
  return partition_matrix(matrix, features::extract_features(matrix, features::Stage::graph), 2);
}

TEST(Partition, SplitsContiguouslyAtBlockBoundaries) {
  EXPECT_THAT(partition_contiguously(test::make_grid_matrix(3, 3), 3, 2).row_starts,
              ElementsAre(0, 3, 9));
}

TEST(Partition, KeepsTheNaturalOrderIfItsEdgeCutIsSmaller) {
  const sparse::Matrix matrix = test::make_grid_matrix(5, 4);
  const Partition partition = bisect_matrix(matrix);
  EXPECT_THAT(partition.row_starts, ElementsAre(0, 10, 20));
  EXPECT_EQ(test::to_dense(partition.matrix), test::to_dense(matrix));
}

TEST(Partition, SeparatesInterleavedComponents) {
  const Partition partition =
      bisect_matrix(test::to_sparse({{4, 0, 1, 0}, {0, 5, 0, 2}, {1, 0, 6, 0}, {0, 2, 0, 7}}));
  EXPECT_THAT(partition.row_starts, ElementsAre(0, 2, 4));
  EXPECT_EQ(test::to_dense(partition.matrix),
            (test::DenseMatrix{{4, 1, 0, 0}, {1, 6, 0, 0}, {0, 0, 5, 2}, {0, 0, 2, 7}}));
}

}  // namespace
}  // namespace solver_advisor::collect
