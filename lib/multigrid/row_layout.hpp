#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "config/problem_context.hpp"
#include "multigrid/box_exchange.hpp"
#include "sparse/distributed_part.hpp"

namespace solver_advisor::multigrid {

// Maps the application's rows to the nodes of a Grid. If the rows are in global grid order, each
// layer of the grid belongs to the rank of its first row, and a rank's leading rows may lie in its
// ghost layer.
class RowLayout {
 public:
  // Consecutive local rows on one line.
  struct Segment {
    Point first_node;
    std::int64_t node_count;
    std::int64_t first_row;
  };

  // Collective. Throws on all ranks if the rows do not fit the grid of `context`.
  RowLayout(const config::ProblemContext& context, std::int64_t local_row_count,
            const sparse::DistributedPart* part);

  [[nodiscard]] const Grid& get_grid() const { return grid_; }
  [[nodiscard]] int get_block_size() const { return block_size_; }
  [[nodiscard]] const std::vector<Segment>& get_segments() const { return segments_; }
  [[nodiscard]] Point find_node(std::int64_t global_row) const;

  // Collective. Completes an array in which only the nodes of the segments are nonzero.
  void send_to_owners(GridArray& array) { to_owners_.add_ghosts_to_owners(array); }
  // These two are collective, and multiply the values by `scale`.
  void load_vector(std::span<const double> rows, double scale, GridArray& array);
  void store_vector(GridArray& array, double scale, std::span<double> rows);

 private:
  void gather_boxes(const config::ProblemContext& context);
  void divide_into_layers();

  Grid grid_;
  int block_size_ = 1;
  bool has_global_order_ = true;
  // The index of each rank's first node, followed by the node count.
  std::vector<std::int64_t> node_starts_;
  std::vector<Segment> segments_;
  // The last layer of the local box, if some of its rows belong to other ranks.
  Box shared_layer_;
  BoxExchange to_owners_;
  BoxExchange from_owners_;
};

}  // namespace solver_advisor::multigrid
