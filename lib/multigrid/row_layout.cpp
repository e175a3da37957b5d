#include "multigrid/row_layout.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/simd.hpp"
#include "config/grid_generator.hpp"

namespace solver_advisor::multigrid {
namespace {

template <class Source, class Destination>
SOLVER_ADVISOR_VECTORISED void convert_values(const Source* source, std::int64_t source_stride,
                                              std::int64_t count, double scale,
                                              Destination* destination,
                                              std::int64_t destination_stride) {
  // The compiler adds a version for unit strides.
  for (std::int64_t index = 0; index < count; ++index) {
    destination[index * destination_stride] =
        static_cast<Destination>(scale * source[index * source_stride]);
  }
}

}  // namespace

RowLayout::RowLayout(const config::ProblemContext& context, std::int64_t local_row_count,
                     const sparse::DistributedPart* part)
    : node_starts_(part != nullptr ? part->row_starts
                                   : std::vector<std::int64_t>{0, local_row_count}) {
  const Point& shape = context.grid_shape;
  grid_ = {.shape = shape,
           .is_periodic = context.is_periodic,
           .has_ghosts = {true, true, shape[2] > 1},
           .communicator = sparse::get_communicator(part)};
  const std::int64_t row_count = node_starts_.back();
  const std::int64_t block_size = row_count / std::max<std::int64_t>(count_nodes(shape), 1);
  if (block_size < 1 || block_size > config::kMaxGridBlockSize ||
      block_size * count_nodes(shape) != row_count ||
      std::ranges::any_of(node_starts_, [&](std::int64_t row) { return row % block_size != 0; })) {
    base::throw_error(base::ErrorCode::invalid_matrix,
                      "geometric multigrid needs a structured grid with 1 to {} rows for each "
                      "node, all on one rank, but the matrix has {} rows and the grid {} nodes.",
                      config::kMaxGridBlockSize, row_count, count_nodes(shape));
  }
  block_size_ = static_cast<int>(block_size);
  for (std::int64_t& start : node_starts_) start /= block_size_;
  gather_boxes(context);
  if (has_global_order_) divide_into_layers();

  const std::int64_t first_row = block_size_ * node_starts_[grid_.communicator.get_rank()];
  for (std::int64_t row = 0; row < local_row_count;) {
    const Point node = find_node(first_row + row);
    const std::int64_t node_count =
        std::min(grid_.get_local_box().end[0] - node[0], (local_row_count - row) / block_size_);
    segments_.emplace_back(node, node_count, row);
    row += node_count * block_size_;
  }
}

void RowLayout::gather_boxes(const config::ProblemContext& context) {
  const base::Communicator& communicator = grid_.communicator;
  std::vector<double> numbers(std::size_t{6} * communicator.get_rank_count());
  const auto local_numbers = numbers.begin() + std::ptrdiff_t{6} * communicator.get_rank();
  std::ranges::copy(context.local_grid_start, local_numbers);
  std::ranges::copy(context.local_grid_shape, local_numbers + 3);
  communicator.all_reduce_sum(numbers);
  grid_.boxes.resize(communicator.get_rank_count());
  bool matches_rows = true;
  for (std::size_t rank = 0; rank < grid_.boxes.size(); ++rank) {
    Box& box = grid_.boxes[rank];
    for (int axis = 0; axis < 3; ++axis) {
      box.begin[axis] = static_cast<std::int64_t>(numbers[6 * rank + axis]);
      box.end[axis] = box.begin[axis] + static_cast<std::int64_t>(numbers[6 * rank + 3 + axis]);
      matches_rows &= box.end[axis] <= grid_.shape[axis];
    }
    has_global_order_ &= count_nodes(box.get_shape()) == 0;
    matches_rows &= count_nodes(box.get_shape()) == node_starts_[rank + 1] - node_starts_[rank];
  }
  if (!has_global_order_ && !matches_rows) {
    base::throw_error(base::ErrorCode::invalid_argument,
                      "`local_grid_start` and `local_grid_shape` must give each rank a box inside "
                      "the grid, with one node for each {} of its rows.",
                      block_size_);
  }
}

void RowLayout::divide_into_layers() {
  const int axis = grid_.has_ghosts[2] ? 2 : 1;
  const std::int64_t layer_size = count_nodes(grid_.shape) / grid_.shape[axis];
  std::vector<Box> leading_layers(grid_.boxes.size());
  bool has_shared_layer = false;
  for (std::size_t rank = 0; rank < grid_.boxes.size(); ++rank) {
    Box& box = grid_.boxes[rank] = {{}, grid_.shape};
    box.begin[axis] = (node_starts_[rank] + layer_size - 1) / layer_size;
    box.end[axis] = (node_starts_[rank + 1] + layer_size - 1) / layer_size;
    if (node_starts_[rank] % layer_size == 0) continue;
    has_shared_layer = true;
    leading_layers[rank] = box;
    leading_layers[rank].begin[axis] = box.begin[axis] - 1;
    leading_layers[rank].end[axis] = box.begin[axis];
  }
  if (!has_shared_layer) return;
  shared_layer_ = grid_.get_local_box();
  shared_layer_.begin[axis] = std::max(shared_layer_.begin[axis], shared_layer_.end[axis] - 1);
  to_owners_ = BoxExchange(grid_, leading_layers, grid_.boxes);
  from_owners_ = BoxExchange(grid_, grid_.boxes, leading_layers);
}

Point RowLayout::find_node(std::int64_t global_row) const {
  const std::int64_t index = global_row / block_size_;
  if (has_global_order_) return to_point(index, grid_.shape);
  const auto start = std::ranges::upper_bound(node_starts_, index) - 1;
  const Box& box = grid_.boxes[start - node_starts_.begin()];
  const auto [x, y, z] = to_point(index - *start, box.get_shape());
  return {box.begin[0] + x, box.begin[1] + y, box.begin[2] + z};
}

void RowLayout::load_vector(std::span<const double> rows, double scale, GridArray& array) {
  const std::int64_t stride = array.get_plane_stride();
  shared_layer_.for_each_line(
      [&](const Point& node) { std::fill_n(array.get_values(node), block_size_ * stride, 0); });
  for (const auto& [first_node, node_count, first_row] : segments_) {
    for (int unknown = 0; unknown < block_size_; ++unknown) {
      convert_values(&rows[first_row + unknown], block_size_, node_count, scale,
                     array.get_values(first_node) + unknown * stride, 1);
    }
  }
  send_to_owners(array);
}

void RowLayout::store_vector(GridArray& array, double scale, std::span<double> rows) {
  from_owners_.update_ghosts(array);
  for (const auto& [first_node, node_count, first_row] : segments_) {
    for (int unknown = 0; unknown < block_size_; ++unknown) {
      convert_values(array.get_values(first_node) + unknown * array.get_plane_stride(), 1,
                     node_count, scale, &rows[first_row + unknown], block_size_);
    }
  }
}

}  // namespace solver_advisor::multigrid
