#include "features/breadth_first_search.hpp"

#include "features/extract.hpp"
#include "support/support.hpp"

namespace solver_advisor::features {
namespace {

using ::testing::ElementsAre;

// The components are the path 0-4-1, the vertex 2 and the edge 3-5. Each edge is stored once.
class BreadthFirstSearch : public ::testing::Test {
 protected:
  sparse::Matrix matrix = sparse::assemble_matrix(6, 6, {{4, 0, 1}, {4, 1, 1}, {3, 5, 1}});
  AnyGraph graph = make_graph(matrix, extract_features(matrix, Stage::basic));
};

TEST_F(BreadthFirstSearch, RestartsAtLowestUnvisitedVertex) {
  EXPECT_THAT(compute_breadth_first_order(graph), ElementsAre(0, 4, 1, 2, 3, 5));
}

TEST_F(BreadthFirstSearch, CountsLevelsOfAllComponents) {
  const LevelStatistics levels = compute_level_statistics(graph);
  EXPECT_EQ(levels.component_count, 3);
  EXPECT_EQ(levels.max_depth, 3);
  EXPECT_EQ(levels.width_square_sum, 6);
}

TEST_F(BreadthFirstSearch, TruncatesLastLevelOfBallToLowestIndices) {
  const Ball ball = find_ball(graph, 4);
  EXPECT_THAT(ball.vertices, ElementsAre(0, 3, 4, 5));
}

}  // namespace
}  // namespace solver_advisor::features
