#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "spmv/pattern_families.hpp"
#include "spmv/variations.hpp"

namespace solver_advisor::spmv::families {
namespace {

using base::Random;
using Point = std::array<int, 3>;

// Calls visit(point) for each point from `low` to `high` inclusive. Axis 0 varies fastest.
template <class Visitor>
void for_each_point(const Point& low, const Point& high, const Visitor& visit) {
  for (int z = low[2]; z <= high[2]; ++z) {
    for (int y = low[1]; y <= high[1]; ++y) {
      for (int x = low[0]; x <= high[0]; ++x) visit(Point{x, y, z});
    }
  }
}

template <class Predicate>
std::vector<Point> list_offsets(int dimension_count, int radius, const Predicate& is_included) {
  const int z_radius = dimension_count == 3 ? radius : 0;
  std::vector<Point> offsets;
  for_each_point({-radius, -radius, -z_radius}, {radius, radius, z_radius},
                 [&](const Point& offset) {
                   if (is_included(offset)) offsets.push_back(offset);
                 });
  return offsets;
}

int compute_l1_norm(const Point& offset) {
  return std::abs(offset[0]) + std::abs(offset[1]) + std::abs(offset[2]);
}

int count_nonzero_components(const Point& offset) { return 3 - std::ranges::count(offset, 0); }

Point operator+(const Point& left, const Point& right) {
  return {left[0] + right[0], left[1] + right[1], left[2] + right[2]};
}

struct Grid {
  Point extents{1, 1, 1};

  [[nodiscard]] int size() const { return extents[0] * extents[1] * extents[2]; }
  [[nodiscard]] Point get_point(int node) const {
    return {node % extents[0], node / extents[0] % extents[1], node / extents[0] / extents[1]};
  }
  // Returns -1 if `point` is outside the grid.
  [[nodiscard]] int get_node(const Point& point) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (point[axis] < 0 || point[axis] >= extents[axis]) return -1;
    }
    return point[0] + extents[0] * (point[1] + extents[1] * point[2]);
  }

  // Connects each point to point + offset for all `offsets` that satisfy is_connected(point,
  // offset).
  template <class Predicate>
  [[nodiscard]] Pattern connect_nodes(const std::vector<Point>& offsets,
                                      const Predicate& is_connected) const {
    return build_pattern(size(), size(), [&](int row, Row& columns) {
      const Point point = get_point(row);
      for (const Point& offset : offsets) {
        const int column = get_node(point + offset);
        if (column >= 0 && is_connected(point, offset)) columns.push_back(column);
      }
    });
  }
};

Grid draw_grid(int dimension_count, double node_count, Random& random) {
  Grid grid;
  for (int axis = 0; axis < dimension_count; ++axis) {
    const double aspect_ratio = axis + 1 < dimension_count ? random.draw_log_uniform(0.3, 2) : 1;
    const double extent = aspect_ratio * std::pow(node_count, 1.0 / (dimension_count - axis));
    grid.extents[axis] = std::max(2, static_cast<int>(std::lround(extent)));
    node_count /= grid.extents[axis];
  }
  return grid;
}

Pattern add_random_holes(Pattern pattern, const Grid& grid, Random& random) {
  if (!random.draw_bernoulli(0.3) || grid.size() < 100) return pattern;
  const double frequency = random.draw_log_uniform(2, 30);
  std::vector<std::int32_t> remaining_nodes;
  for (int node = 0; node < grid.size(); ++node) {
    const Point point = grid.get_point(node);
    double level_set = 0;
    for (int axis = 0; axis < 3; ++axis)
      level_set += std::sin(frequency * point[axis] / grid.extents[axis]);
    if (level_set < 1) remaining_nodes.push_back(node);
  }
  return permute_symmetrically(pattern, remaining_nodes);
}

// Hashes the arguments to a value in [0, 1), so that both endpoints of an edge get the same value.
double hash_to_uniform(std::uint64_t seed, int node, int plane) {
  return Random(seed + 64 * static_cast<std::uint64_t>(node) + plane).draw_uniform();
}

}  // namespace

Pattern generate_stencil(double entry_count, Random& random) {
  const int dimension_count = random.draw_integer(2, 3);
  const int radius = random.draw_element({1, 1, 1, 1, 2, 2, 3});
  const int max_axis_count =
      random.draw_bernoulli(0.4) ? 1 : random.draw_integer(1, dimension_count);
  const int max_l1_norm = random.draw_integer(radius, radius + max_axis_count - 1);
  const auto offsets = list_offsets(dimension_count, radius, [&](const Point& offset) {
    return count_nonzero_components(offset) <= max_axis_count &&
           compute_l1_norm(offset) <= max_l1_norm;
  });
  const Grid grid =
      draw_grid(dimension_count, entry_count / static_cast<double>(offsets.size()), random);
  return add_random_holes(
      grid.connect_nodes(offsets, [](const Point&, const Point&) { return true; }), grid, random);
}

Pattern generate_lagrange_elements(double entry_count, Random& random) {
  const int dimension_count = random.draw_integer(2, 3);
  const int order = random.draw_integer(2, dimension_count == 2 ? 5 : 3);
  const Grid grid =
      draw_grid(dimension_count, entry_count / std::pow(order + 2, dimension_count), random);
  Pattern pattern = build_pattern(grid.size(), grid.size(), [&](int row, Row& columns) {
    Point low = grid.get_point(row);
    Point high = low;
    for (int axis = 0; axis < dimension_count; ++axis) {
      low[axis] = std::max(0, low[axis] - 1) / order * order;
      high[axis] = std::min(grid.extents[axis] - 1, (high[axis] / order + 1) * order);
    }
    for_each_point(low, high, [&](const Point& point) { columns.push_back(grid.get_node(point)); });
  });
  if (random.draw_bernoulli(0.3)) return add_random_holes(std::move(pattern), grid, random);

  // Unknowns are numbered by entity (vertices, edges, faces, cells) or by cell. Serendipity
  // elements have unknowns only on vertices and edges.
  const int max_entity_dimension = random.draw_bernoulli(0.3) ? 1 : 3;
  const bool is_ordered_by_entity = random.draw_bernoulli(0.5);
  std::vector<std::int64_t> keys(grid.size());
  for (int node = 0; node < grid.size(); ++node) {
    const auto [x, y, z] = grid.get_point(node);
    const Point interior_flags{std::min(x % order, 1), std::min(y % order, 1),
                               std::min(z % order, 1)};
    const std::int64_t entity_dimension = count_nonzero_components(interior_flags);
    const std::int64_t cell = grid.get_node({x / order, y / order, z / order});
    const std::int64_t key =
        (is_ordered_by_entity ? entity_dimension * grid.size() + cell : cell) * 8 +
        interior_flags[0] + std::int64_t{2} * interior_flags[1] +
        std::int64_t{4} * interior_flags[2];
    keys[node] = entity_dimension > max_entity_dimension ? -1 : key;
  }
  return permute_symmetrically(pattern, sort_indices_by_key(keys));
}

Pattern generate_simplices(double entry_count, Random& random) {
  const int dimension_count = random.draw_integer(2, 3);
  const double flip_probability = random.draw_log_uniform(0.003, 0.5);
  const std::uint64_t seed = random.draw_bits();
  const Grid grid =
      draw_grid(dimension_count, entry_count / (dimension_count == 2 ? 7 : 15), random);
  const auto offsets = list_offsets(dimension_count, 1, [](const Point&) { return true; });
  // Each face and cell is split along its main diagonal, or with `flip_probability` along another.
  Pattern pattern = grid.connect_nodes(offsets, [&](const Point& point, const Point& offset) {
    const int axis_count = count_nonzero_components(offset);
    if (axis_count < 2) return true;
    const Point corner =
        point + Point{std::min(offset[0], 0), std::min(offset[1], 0), std::min(offset[2], 0)};
    const int plane = std::abs(offset[0]) + 2 * std::abs(offset[1]) + 4 * std::abs(offset[2]);
    const bool is_main_diagonal = std::abs(offset[0] + offset[1] + offset[2]) == axis_count;
    const bool is_flipped = hash_to_uniform(seed, grid.get_node(corner), plane) < flip_probability;
    return is_main_diagonal ? !is_flipped
                            : is_flipped && (axis_count == 2 || offset[0] == offset[1]);
  });
  return add_random_holes(std::move(pattern), grid, random);
}

Pattern generate_particles(double entry_count, Random& random) {
  const int dimension_count = random.draw_integer(2, 3);
  const double neighbour_count = random.draw_log_uniform(5, dimension_count == 2 ? 60 : 150);
  const double jitter = random.draw_log_uniform(0.1, 1);
  const double radius = dimension_count == 2 ? std::sqrt(neighbour_count / std::numbers::pi)
                                             : std::cbrt(0.75 * neighbour_count / std::numbers::pi);
  const Grid grid = draw_grid(dimension_count, entry_count / neighbour_count, random);
  std::vector<std::array<float, 3>> shifts(grid.size());
  for (auto& shift : shifts) {
    for (int axis = 0; axis < dimension_count; ++axis) shift[axis] = random.draw_uniform(0, jitter);
  }
  const auto offsets =
      list_offsets(dimension_count, static_cast<int>(radius + 1), [&](const Point& offset) {
        return std::hypot(offset[0], offset[1], offset[2]) <= radius + jitter;
      });
  return grid.connect_nodes(offsets, [&](const Point& point, const Point& offset) {
    const auto& source_shift = shifts[grid.get_node(point)];
    const auto& target_shift = shifts[grid.get_node(point + offset)];
    double squared_distance = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double difference =
          static_cast<float>(offset[axis]) + target_shift[axis] - source_shift[axis];
      squared_distance += difference * difference;
    }
    return squared_distance <= radius * radius;
  });
}

Pattern generate_saddle_point(double entry_count, Random& random) {
  const int dimension_count = random.draw_integer(2, 3);
  const int field_count = dimension_count + 1;
  const int max_axis_count = random.draw_element({1, 1, 2});
  const bool is_interleaved = random.draw_bernoulli(0.5);
  const bool has_convection = random.draw_bernoulli(0.5);
  const bool is_stabilised = random.draw_bernoulli(0.5);
  const auto offsets = list_offsets(dimension_count, 1, [&](const Point& offset) {
    return count_nonzero_components(offset) <= max_axis_count;
  });
  const Grid grid =
      draw_grid(dimension_count,
                entry_count / (field_count * static_cast<double>(offsets.size() + 2)), random);
  const int row_count = field_count * grid.size();
  const int node_stride = is_interleaved ? field_count : 1;
  const int field_stride = is_interleaved ? 1 : grid.size();
  return build_pattern(row_count, row_count, [&](int row, Row& columns) {
    const Point point = grid.get_point(row / node_stride % grid.size());
    const int field = row / field_stride % field_count;
    const auto add_coupling = [&](const Point& offset, int other_field) {
      const int node = grid.get_node(point + offset);
      if (node >= 0) columns.push_back(node * node_stride + other_field * field_stride);
    };
    const bool is_pressure = field == dimension_count;
    if (!is_pressure || is_stabilised) {
      for (const Point& offset : offsets) add_coupling(offset, field);
    }
    for (int other_field = 0; other_field < field_count; ++other_field) {
      if (other_field == field ||
          !(is_pressure || other_field == dimension_count || has_convection))
        continue;
      Point offset{};
      add_coupling(offset, other_field);
      offset[std::min(field, other_field)] = field < other_field ? 1 : -1;
      add_coupling(offset, other_field);
    }
  });
}

Pattern generate_grid_transfer(double entry_count, Random& random) {
  const int dimension_count = random.draw_integer(2, 3);
  const int ratio = random.draw_integer(2, 4);
  const bool is_restriction = random.draw_bernoulli(0.4);
  const Grid fine =
      draw_grid(dimension_count, entry_count / std::pow(2 - 1.0 / ratio, dimension_count), random);
  Grid coarse;
  for (int axis = 0; axis < dimension_count; ++axis)
    coarse.extents[axis] = fine.extents[axis] / ratio + 2;
  const Grid& source_grid = is_restriction ? fine : coarse;
  const Grid& target_grid = is_restriction ? coarse : fine;
  return build_pattern(target_grid.size(), source_grid.size(), [&](int row, Row& columns) {
    Point low = target_grid.get_point(row);
    Point high = low;
    for (int axis = 0; axis < dimension_count; ++axis) {
      const int coordinate = low[axis];
      low[axis] = is_restriction ? (coordinate - 1) * ratio + 1 : coordinate / ratio;
      high[axis] = is_restriction ? (coordinate + 1) * ratio - 1 : (coordinate + ratio - 1) / ratio;
    }
    for_each_point(low, high,
                   [&](const Point& point) { columns.push_back(source_grid.get_node(point)); });
  });
}

}  // namespace solver_advisor::spmv::families
