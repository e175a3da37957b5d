#include "multigrid/grid_detection.hpp"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <vector>

#include "base/random.hpp"
#include "config/grid_generator.hpp"
#include "multigrid/row_layout.hpp"

namespace solver_advisor::multigrid {
namespace {

// A shorter line could be the unknowns of one node.
constexpr std::int64_t kMinLineLength = config::kMaxGridBlockSize + 2;

// Fewer lines in a layer could be the nodes of one high-order element.
constexpr std::int64_t kMinLineCount = 5;

struct GridHypothesis {
  Point shape{};
  std::int64_t block_size = 0;
};

// Reads the global columns of this rank's rows.
class RowReader {
 public:
  RowReader(const sparse::Matrix& matrix, const sparse::DistributedPart* part)
      : matrix_(matrix), part_(part), first_row_(part != nullptr ? part->get_first_row() : 0) {}

  [[nodiscard]] std::int64_t get_global_row_count() const {
    return part_ != nullptr ? part_->row_starts.back() : matrix_.get_row_count();
  }
  [[nodiscard]] bool is_local(std::int64_t row) const {
    return row >= first_row_ && row < first_row_ + matrix_.get_row_count();
  }
  // The rank must have rows.
  [[nodiscard]] std::int64_t draw_row() {
    return first_row_ + static_cast<std::int64_t>(random_.draw_index(matrix_.get_row_count()));
  }

  // Returns only the first columns of a row that is too long for a stencil.
  const std::vector<std::int64_t>& read_columns(std::int64_t global_row) {
    const auto append_columns = [&](const auto& rows, std::int64_t shift) {
      const auto columns = rows.get_line_indices(global_row - first_row_);
      for (const std::int64_t column :
           columns.first(std::min<std::size_t>(columns.size(), 28 * config::kMaxGridBlockSize)))
        columns_.push_back(column - rows.base + shift);
    };
    columns_.clear();
    matrix_.visit_view([&](const auto& rows) { append_columns(rows, first_row_); });
    if (part_ != nullptr) append_columns(part_->off_diagonal_block.get_view(), 0);
    return columns_;
  }

 private:
  const sparse::Matrix& matrix_;
  const sparse::DistributedPart* part_;
  std::int64_t first_row_;
  base::Random random_{1};
  std::vector<std::int64_t> columns_;
};

// Flags the axes along which the nodes are adjacent only if the grid is periodic.
bool are_adjacent(const Point& first, const Point& second, const Point& shape,
                  AxisSet& is_periodic) {
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t distance = std::abs(first[axis] - second[axis]);
    if (distance > 1 && distance != shape[axis] - 1) return false;
    is_periodic[axis] |= distance > 1;
  }
  return true;
}

// Returns the periodic axes if the sampled local rows couple only adjacent nodes.
std::optional<AxisSet> test_hypothesis(RowReader& reader, const GridHypothesis& grid) {
  constexpr int kSampleCount = 24;
  const auto& [shape, block_size] = grid;
  AxisSet is_periodic{};
  for (int sample = 0; sample < kSampleCount; ++sample) {
    const std::int64_t drawn_row = reader.draw_row();
    const Point drawn_node = to_point(drawn_row / block_size, shape);
    // The node is also moved to the first face of each axis, where a wrong shape shows.
    std::int64_t stride = block_size;
    for (int face = -1; face < 3; stride *= face < 0 ? 1 : shape[face], ++face) {
      const std::int64_t row = face < 0 ? drawn_row : drawn_row - drawn_node[face] * stride;
      if (!reader.is_local(row)) continue;
      const Point node = to_point(row / block_size, shape);
      for (const std::int64_t column : reader.read_columns(row)) {
        if (!are_adjacent(node, to_point(column / block_size, shape), shape, is_periodic))
          return std::nullopt;
      }
    }
  }
  return is_periodic;
}

// Returns the sorted distances between the nodes that some local rows couple.
std::vector<std::int64_t> list_node_distances(RowReader& reader, std::int64_t block_size) {
  constexpr int kSampleCount = 6;
  std::vector<std::int64_t> distances;
  for (int sample = 0; sample < kSampleCount; ++sample) {
    const std::int64_t row = reader.draw_row();
    for (const std::int64_t column : reader.read_columns(row))
      distances.push_back(std::abs(column / block_size - row / block_size));
  }
  std::ranges::sort(distances);
  return distances;
}

// The smallest distance to another line is the line length, or one less for a diagonal neighbour,
// and likewise for layers.
GridHypothesis find_grid(RowReader& reader) {
  const std::int64_t row_count = reader.get_global_row_count();
  for (std::int64_t block_size = 1; block_size <= config::kMaxGridBlockSize; ++block_size) {
    if (row_count % block_size != 0) continue;
    const std::int64_t node_count = row_count / block_size;
    const std::vector<std::int64_t> distances = list_node_distances(reader, block_size);
    const auto find_distance_above = [&](std::int64_t bound) {
      const auto found = std::ranges::upper_bound(distances, bound);
      return found != distances.end() ? *found : node_count;
    };
    const std::int64_t line_distance = find_distance_above(1);
    for (const std::int64_t line : {line_distance, line_distance + 1}) {
      if (line < kMinLineLength || line >= node_count || node_count % line != 0) continue;
      // A periodic line couples its ends to the adjacent lines at up to this distance.
      const std::int64_t next_line = (find_distance_above(2 * line - 1) + 1) / line * line;
      for (const std::int64_t layer : {node_count, next_line, next_line + line}) {
        if (node_count % layer != 0 || layer < kMinLineCount * line) continue;
        const GridHypothesis grid{{line, layer / line, node_count / layer}, block_size};
        if (test_hypothesis(reader, grid)) return grid;
      }
    }
  }
  return {};
}

// Collective. Stores the periodicity in `context`, unless some rank has rejected its grid.
std::optional<config::ProblemContext> accept_grid(config::ProblemContext context,
                                                  const std::optional<AxisSet>& local_result,
                                                  const base::Communicator& communicator) {
  bool is_rejected = !local_result;
  AxisSet& is_periodic = context.is_periodic = local_result.value_or(AxisSet{});
  communicator.all_reduce_max_scalars(is_rejected, is_periodic[0], is_periodic[1], is_periodic[2]);
  if (is_rejected) return std::nullopt;
  return context;
}

std::optional<config::ProblemContext> detect_global_order(const sparse::Matrix& matrix,
                                                          const sparse::DistributedPart* part,
                                                          config::ProblemContext context) {
  const base::Communicator communicator = sparse::get_communicator(part);
  RowReader reader(matrix, part);
  GridHypothesis grid;
  auto& [shape, block_size] = grid;
  if (reader.is_local(reader.get_global_row_count() / 2)) grid = find_grid(reader);
  communicator.all_reduce_max_scalars(shape[0], shape[1], shape[2], block_size);
  if (block_size == 0) return std::nullopt;
  context.grid_shape = shape;
  context.local_grid_start = context.local_grid_shape = {};
  context.block_size = block_size;
  std::optional<AxisSet> result =
      matrix.get_row_count() > 0 ? test_hypothesis(reader, grid) : AxisSet{};
  if (matrix.get_row_count() % block_size != 0) result.reset();
  return accept_grid(context, result, communicator);
}

// Returns the local row of the first unknown at the centre of a box's lower face.
std::int64_t find_face_row(const GridHypothesis& box, int axis) {
  Point node{box.shape[0] / 2, box.shape[1] / 2, box.shape[2] / 2};
  node[axis] = 0;
  return box.block_size * (node[0] + box.shape[0] * (node[1] + box.shape[1] * node[2]));
}

// Collective. Returns the coordinate along `axis` at which this rank's box starts. A periodic axis
// starts at the rank whose lower neighbour has a higher number.
std::int64_t locate_box(const GridHypothesis& box, int axis, const sparse::DistributedPart& part) {
  const base::Communicator& communicator = part.communicator;
  const sparse::CompressedView<std::int64_t> rows = part.off_diagonal_block.get_view();
  const std::span<const std::int64_t> columns = rows.get_line_indices(find_face_row(box, axis));
  const std::vector<double> lower_ranks =
      communicator.all_gather_scalar(columns.empty() ? -1 : part.find_owner_rank(columns.front()));
  const std::vector<double> extents =
      communicator.all_gather_scalar(static_cast<double>(box.shape[axis]));
  std::int64_t start = 0;
  for (int rank = communicator.get_rank(); lower_ranks[rank] >= 0 && lower_ranks[rank] < rank;) {
    rank = static_cast<int>(lower_ranks[rank]);
    start += static_cast<std::int64_t>(extents[rank]);
  }
  return start;
}

// Detects a grid of which each rank has a box, if the ranks' numbers ascend along each axis.
std::optional<config::ProblemContext> detect_boxes(const sparse::Matrix& matrix,
                                                   const sparse::DistributedPart& part,
                                                   config::ProblemContext context) {
  const base::Communicator& communicator = part.communicator;
  RowReader local_reader(matrix, nullptr);
  const GridHypothesis box =
      matrix.get_row_count() > 0 ? find_grid(local_reader) : GridHypothesis{};
  context.block_size = box.block_size;
  std::int64_t negated_min_block_size = -box.block_size;
  communicator.all_reduce_max_scalars(context.block_size, negated_min_block_size);
  if (context.block_size == 0 || context.block_size != -negated_min_block_size) return std::nullopt;
  Point& shape = context.grid_shape;
  context.local_grid_shape = box.shape;
  for (int axis = 0; axis < 3; ++axis) {
    context.local_grid_start[axis] = locate_box(box, axis, part);
    shape[axis] = context.local_grid_start[axis] + box.shape[axis];
  }
  communicator.all_reduce_max_scalars(shape[0], shape[1], shape[2]);
  if (count_nodes(shape) * box.block_size != part.row_starts.back()) return std::nullopt;

  const RowLayout layout(context, matrix.get_row_count(), &part);
  RowReader reader(matrix, &part);
  AxisSet is_periodic{};
  bool is_consistent = true;
  for (const std::int64_t local_row :
       {std::int64_t{0}, find_face_row(box, 0), find_face_row(box, 1), find_face_row(box, 2),
        matrix.get_row_count() - 1}) {
    const std::int64_t row = part.get_first_row() + local_row;
    for (const std::int64_t column : reader.read_columns(row))
      is_consistent &=
          are_adjacent(layout.find_node(row), layout.find_node(column), shape, is_periodic);
  }
  return accept_grid(context, is_consistent ? std::optional(is_periodic) : std::nullopt,
                     communicator);
}

}  // namespace

config::ProblemContext detect_grid(const sparse::Matrix& matrix,
                                   const sparse::DistributedPart* part,
                                   const config::ProblemContext& context) {
  if (context.grid_shape[0] > 0) return context;
  std::optional<config::ProblemContext> detected = detect_global_order(matrix, part, context);
  if (!detected && part != nullptr) detected = detect_boxes(matrix, *part, context);
  return detected.value_or(context);
}

}  // namespace solver_advisor::multigrid
