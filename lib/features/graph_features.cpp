#include <algorithm>
#include <cmath>

#include "features/blocks.hpp"
#include "features/breadth_first_search.hpp"
#include "features/stages.hpp"

namespace solver_advisor::features {
namespace {

// Extrapolates to a graph of the same dimension with `growth` times as many vertices.
LevelStatistics extrapolate_levels(const LevelStatistics& levels, double vertex_count,
                                   double growth) {
  const double dimension = std::max(1.0, std::log(vertex_count) / std::log(levels.max_depth + 1));
  const double depth_factor = std::pow(growth, 1 / dimension);
  const double width_factor = growth / depth_factor;
  return {1 + (levels.component_count - 1) * growth, levels.max_depth * depth_factor,
          levels.max_width * width_factor, levels.width_square_sum * growth * width_factor,
          levels.width_cube_sum * growth * width_factor * width_factor};
}

}  // namespace

void add_graph_features(const AnyGraph& any_graph, Features& features) {
  using enum Feature;
  const double vertex_count = std::visit(
      [&](const auto& graph) {
        features[block_size] = find_block_size(graph);
        return static_cast<double>(graph.size());
      },
      any_graph);
  const LevelStatistics levels = extrapolate_levels(compute_level_statistics(any_graph),
                                                    vertex_count, features[rows] / vertex_count);
  const double entry_count = std::max(1.0, features[nonzeros]);
  features[components] = levels.component_count;
  features[graph_depth] = levels.max_depth;
  features[widest_level] = levels.max_width;
  features[level_fill] = levels.width_square_sum / entry_count;
  features[level_work] = levels.width_cube_sum / entry_count;
  features[separator_work] = std::pow(levels.max_width, 3) / entry_count;
  features[graph_dimension] = std::log(features[rows]) / std::log(levels.max_depth + 1);
}

}  // namespace solver_advisor::features
