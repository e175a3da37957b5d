#include "features/breadth_first_search.hpp"

#include <algorithm>
#include <limits>
#include <memory>
#include <span>
#include <utility>

namespace solver_advisor::features {
namespace {

template <class Index>
struct SearchResult {
  // The queue is left uninitialised, so that a small ball touches few pages of it.
  std::unique_ptr<Index[]> queue;  // NOLINT(*-c-arrays)
  // The prefix of `queue` that holds the visited vertices.
  std::span<Index> visited;
  // The number of visited vertices whose neighbours were enqueued. `levels` covers only these.
  std::int64_t expanded_count = 0;
  LevelStatistics levels;
};

// Expands one level at a time, until at least `target_count` vertices are visited or all vertices
// are expanded.
template <class Index>
SearchResult<Index> search_graph(
    const Graph<Index>& graph, std::int64_t first_root = 0,
    std::int64_t target_count = std::numeric_limits<std::int64_t>::max()) {
  const std::int64_t vertex_count = graph.size();
  std::vector<std::uint8_t> is_visited(vertex_count);
  auto queue = std::make_unique_for_overwrite<Index[]>(vertex_count);  // NOLINT(*-c-arrays)
  Index* const front = queue.get();
  Index* head = front;
  Index* tail = front;
  LevelStatistics levels;
  for (std::int64_t root = first_root; tail - front < std::min(target_count, vertex_count);
       root = root + 1 < vertex_count ? root + 1 : 0) {
    if (is_visited[root] != 0) continue;
    is_visited[root] = 1;
    *tail++ = static_cast<Index>(root);
    double depth = 0;
    while (head != tail && tail - front < target_count) {
      const auto width = static_cast<double>(tail - head);
      for (const Index* const level_end = tail; head != level_end; ++head)
        tail = graph.enqueue_neighbours(*head, is_visited, tail);
      depth += 1;
      levels.max_width = std::max(levels.max_width, width);
      levels.width_square_sum += width * width;
      levels.width_cube_sum += width * width * width;
    }
    levels.component_count += 1;
    levels.max_depth = std::max(levels.max_depth, depth);
  }
  return {std::move(queue), {front, tail}, head - front, levels};
}

}  // namespace

LevelStatistics compute_level_statistics(const AnyGraph& any_graph) {
  return std::visit([](const auto& graph) { return search_graph(graph).levels; }, any_graph);
}

std::vector<std::int64_t> compute_breadth_first_order(const AnyGraph& any_graph) {
  return std::visit(
      [](const auto& graph) {
        const auto result = search_graph(graph);
        return std::vector<std::int64_t>(std::from_range, result.visited);
      },
      any_graph);
}

Ball find_ball(const AnyGraph& any_graph, std::int64_t vertex_count) {
  return std::visit(
      [&](const auto& graph) {
        const auto result = search_graph(graph, graph.size() / 2, vertex_count);
        // The order within a level depends on the matrix's storage, so the last level is truncated
        // to its lowest indices.
        const auto last_level = result.visited.subspan(result.expanded_count);
        std::ranges::nth_element(last_level,
                                 last_level.begin() + (vertex_count - result.expanded_count));
        Ball ball{{std::from_range, result.visited.first(vertex_count)},
                  result.levels.max_depth + 1};
        std::ranges::sort(ball.vertices);
        return ball;
      },
      any_graph);
}

}  // namespace solver_advisor::features
