#pragma once

#include <Eigen/Core>
#include <vector>

#include "base/random.hpp"

// These random graphs model unstructured meshes and networks.
namespace solver_advisor::bench {

struct Edge {
  int from;
  int to;
};

struct Graph {
  int node_count = 0;
  // Each undirected edge is stored once.
  std::vector<Edge> edges;
  // Adjacent nodes are about one unit apart. The vector is empty for a graph without geometry.
  std::vector<Eigen::Vector3d> points;
};

// Connects the jittered lattice points of a box that lie within `radius` of each other. A 2D
// lattice is mapped onto a cylinder. The node ordering is lexicographic, tiled or random.
[[nodiscard]] Graph make_geometric_graph(int node_count, int dimension_count, double radius,
                                         base::Random random);

// Returns a random tree plus `extra_edges_per_node` edges per node on average. The indices of
// adjacent nodes differ by at most `max_distance`.
[[nodiscard]] Graph make_meshed_tree(int node_count, double extra_edges_per_node,
                                     double max_distance, base::Random random);

// Uses preferential attachment, which gives a few nodes a very high degree.
[[nodiscard]] Graph make_scale_free_graph(int node_count, int max_edges_per_node,
                                          base::Random random);

}  // namespace solver_advisor::bench
