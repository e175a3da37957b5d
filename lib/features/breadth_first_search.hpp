#pragma once

#include <cstdint>
#include <vector>

#include "features/graph.hpp"

// These functions share one breadth-first search. When it exhausts a connected component, it
// restarts at the next unvisited vertex in index order.
namespace solver_advisor::features {

// Each level is a vertex separator, so the level widths predict the fill of a factorisation.
struct LevelStatistics {
  double component_count = 0;
  // The maximum number of levels in one component.
  double max_depth = 0;
  double max_width = 0;
  double width_square_sum = 0;
  double width_cube_sum = 0;
};

// Searches the entire graph, starting at vertex 0.
[[nodiscard]] LevelStatistics compute_level_statistics(const AnyGraph& any_graph);

// Returns all vertices in the order of their visit, starting at vertex 0.
[[nodiscard]] std::vector<std::int64_t> compute_breadth_first_order(const AnyGraph& any_graph);

// The vertices nearest to a centre in graph distance.
struct Ball {
  // The vertices are in ascending order.
  std::vector<std::int64_t> vertices;
  double level_count = 0;
};

// Returns the ball of `vertex_count` vertices around the vertex with the median index.
// `vertex_count` must not exceed the size of the graph.
[[nodiscard]] Ball find_ball(const AnyGraph& any_graph, std::int64_t vertex_count);

}  // namespace solver_advisor::features
