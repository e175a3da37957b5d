#include "graphs.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace solver_advisor::bench {
namespace {

using Eigen::Array3i;

Array3i draw_lattice_shape(int node_count, int dimension_count, base::Random& random) {
  const double max_aspect_ratio = random.draw_bernoulli(0.6) ? 1.6 : 20;
  Eigen::Array3d extents = Eigen::Array3d::Ones();
  for (double& extent : extents.head(dimension_count))
    extent = random.draw_log_uniform(1, max_aspect_ratio);
  const double scale = std::pow(node_count / extents.prod(), 1.0 / dimension_count);
  extents.head(dimension_count) = (scale * extents.head(dimension_count)).round().max(2);
  return extents.cast<int>();
}

Array3i to_lattice_coordinates(int site_index, const Array3i& shape) {
  return {site_index % shape[0], site_index / shape[0] % shape[1],
          site_index / shape[0] / shape[1]};
}

int to_site_index(const Array3i& site, const Array3i& shape) {
  return site[0] + shape[0] * (site[1] + shape[1] * site[2]);
}

// Returns the node index of each lattice site.
std::vector<int> draw_node_ordering(const Array3i& shape, base::Random& random) {
  const int tile_size = random.draw_bernoulli(0.5) ? 1 : random.draw_integer(3, 12);
  const bool is_random = random.draw_bernoulli(0.15);
  std::vector<int> sites(shape.prod());
  std::ranges::iota(sites, 0);
  if (tile_size > 1 || is_random) random.shuffle_elements(sites);
  if (!is_random) {
    std::ranges::stable_sort(sites, [&](int left, int right) {
      return to_site_index(to_lattice_coordinates(left, shape) / tile_size, shape) <
             to_site_index(to_lattice_coordinates(right, shape) / tile_size, shape);
    });
  }
  std::vector<int> node_indices(sites.size());
  for (int node = 0; node < std::ssize(sites); ++node) node_indices[sites[node]] = node;
  return node_indices;
}

void map_to_cylinder(Graph& graph, double circumference) {
  const double radius = circumference / (2 * std::numbers::pi);
  for (Eigen::Vector3d& point : graph.points) {
    const double angle = point[0] / radius;
    point = {radius * std::cos(angle), point[1], radius * std::sin(angle)};
  }
}

}  // namespace

Graph make_geometric_graph(int node_count, int dimension_count, double radius,
                           base::Random random) {
  const Array3i shape = draw_lattice_shape(node_count, dimension_count, random);
  const double jitter = random.draw_bernoulli(0.3) ? 0.01 : 0.25;
  const std::vector<int> node_indices = draw_node_ordering(shape, random);
  Graph graph{.node_count = shape.prod(), .points = std::vector<Eigen::Vector3d>(shape.prod())};
  for (int site = 0; site < graph.node_count; ++site) {
    Eigen::Vector3d& point = graph.points[node_indices[site]] =
        to_lattice_coordinates(site, shape).cast<double>();
    for (double& position : point.head(dimension_count))
      position += random.draw_uniform(-jitter, jitter);
  }
  const Array3i stencil_shape = Array3i::Constant(5);
  for (int site = 0; site < graph.node_count; ++site) {
    for (int stencil_index = stencil_shape.prod() / 2 + 1; stencil_index < stencil_shape.prod();
         ++stencil_index) {
      const Array3i offset = to_lattice_coordinates(stencil_index, stencil_shape) - 2;
      const Array3i neighbour = to_lattice_coordinates(site, shape) + offset;
      if ((neighbour < 0).any() || (neighbour >= shape).any()) continue;
      const Edge edge{node_indices[site], node_indices[to_site_index(neighbour, shape)]};
      if (offset.abs().sum() == 1 ||
          (graph.points[edge.from] - graph.points[edge.to]).norm() < radius) {
        graph.edges.push_back(edge);
      }
    }
  }
  if (dimension_count == 2) map_to_cylinder(graph, shape[0]);
  return graph;
}

Graph make_meshed_tree(int node_count, double extra_edges_per_node, double max_distance,
                       base::Random random) {
  Graph graph{.node_count = node_count};
  const auto add_backward_edge = [&](int node) {
    const auto distance =
        static_cast<int>(random.draw_log_uniform(1, 1 + std::min<double>(max_distance, node)));
    graph.edges.push_back({node, node - distance});
  };
  for (int node = 1; node < node_count; ++node) {
    add_backward_edge(node);
    for (int added_count = 0; random.draw_bernoulli(extra_edges_per_node - added_count);
         ++added_count)
      add_backward_edge(node);
  }
  return graph;
}

Graph make_scale_free_graph(int node_count, int max_edges_per_node, base::Random random) {
  Graph graph{.node_count = node_count, .edges = {{1, 0}}};
  for (int node = 2; node < node_count; ++node) {
    const std::size_t existing_edge_count = graph.edges.size();
    for (int remaining_count = random.draw_integer(1, max_edges_per_node); remaining_count > 0;
         --remaining_count) {
      const Edge sampled_edge = graph.edges[random.draw_index(existing_edge_count)];
      graph.edges.push_back(
          {node, random.draw_bernoulli(0.5) ? sampled_edge.from : sampled_edge.to});
    }
  }
  return graph;
}

}  // namespace solver_advisor::bench
