#pragma once

#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include "base/random.hpp"
#include "sparse/triplets.hpp"

// Defines model problems with known solutions, on which solvers tend to terminate prematurely or
// not converge.
namespace solver_advisor::test {

enum class Boundary { neumann, eliminated, penalty, robin_penalty, identity_rows };

struct GridOptions {
  int side_length = 20;
  int dimension = 2;
  Boundary boundary = Boundary::eliminated;
  double penalty = 1e30;
  // The coefficient multiplies all rows except identity rows.
  double coefficient = 1;
  // The convection term is upwinded along the first axis.
  double convection = 0;
  double shift = 0;

  [[nodiscard]] int get_row_count() const {
    return static_cast<int>(std::lround(std::pow(side_length, dimension)));
  }
  [[nodiscard]] bool is_on_boundary(int row) const {
    for (int axis = 0; axis < dimension; ++axis, row /= side_length) {
      if (row % side_length == 0 || row % side_length == side_length - 1) return true;
    }
    return false;
  }
};

inline void append_grid_row(const GridOptions& grid, int row, int first_row,
                            std::vector<sparse::Triplet>& entries) {
  const bool is_boundary_row = grid.is_on_boundary(row);
  const auto add_entry = [&](int column, double value) {
    entries.push_back({first_row + row, first_row + column, value});
  };
  if (is_boundary_row && grid.boundary == Boundary::identity_rows) return add_entry(row, 1);
  double diagonal = grid.shift;
  for (int axis = 0, stride = 1; axis < grid.dimension; ++axis, stride *= grid.side_length) {
    for (const int direction : {-1, 1}) {
      const int coordinate = row / stride % grid.side_length + direction;
      const double weight = 1 + (axis == 0 && direction < 0 ? grid.convection : 0);
      const bool is_inside = coordinate >= 0 && coordinate < grid.side_length;
      if (is_inside || grid.boundary == Boundary::eliminated) diagonal += weight;
      if (!is_inside) continue;
      const int column = row + direction * stride;
      const bool is_mass = grid.boundary == Boundary::robin_penalty && is_boundary_row &&
                           grid.is_on_boundary(column);
      add_entry(column, grid.coefficient * (is_mass ? grid.penalty / 8 : -weight));
    }
  }
  const bool is_penalised = is_boundary_row && (grid.boundary == Boundary::penalty ||
                                                grid.boundary == Boundary::robin_penalty);
  add_entry(row, grid.coefficient * (is_penalised ? grid.penalty : diagonal));
}

// Returns a block-diagonal matrix with one block per grid.
inline sparse::Matrix assemble_grids(const std::vector<GridOptions>& grids) {
  std::vector<sparse::Triplet> entries;
  int row_count = 0;
  for (const GridOptions& grid : grids) {
    for (int row = 0; row < grid.get_row_count(); ++row)
      append_grid_row(grid, row, row_count, entries);
    row_count += grid.get_row_count();
  }
  return sparse::assemble_matrix(row_count, row_count, entries);
}

// Returns `boundary_value` plus a product of sines that vanishes on the boundary.
inline std::vector<double> make_smooth_solution(const GridOptions& grid, double boundary_value,
                                                double amplitude) {
  std::vector<double> x(grid.get_row_count());
  for (int row = 0; row < std::ssize(x); ++row) {
    double sine_term = grid.is_on_boundary(row) ? 0 : amplitude;
    for (int axis = 0, remaining_index = row; axis < grid.dimension;
         ++axis, remaining_index /= grid.side_length)
      sine_term *= std::sin(std::numbers::pi * (remaining_index % grid.side_length) /
                            (grid.side_length - 1));
    x[row] = boundary_value + sine_term;
  }
  return x;
}

// Returns the stiffness matrix of an unconstrained plane truss. Its null space consists of two
// translations and a rotation.
inline sparse::Matrix assemble_free_truss(int side_length) {
  std::vector<sparse::Triplet> entries;
  const auto add_bar = [&](int first_node, int second_node, double x, double y) {
    const std::array<std::pair<int, double>, 4> strain{{{2 * first_node, -x},
                                                        {2 * first_node + 1, -y},
                                                        {2 * second_node, x},
                                                        {2 * second_node + 1, y}}};
    for (const auto& [row, row_strain] : strain) {
      for (const auto& [column, column_strain] : strain)
        entries.push_back({row, column, row_strain * column_strain});
    }
  };
  for (int node = 0; node < side_length * side_length; ++node) {
    const bool has_right_neighbour = node % side_length < side_length - 1;
    const bool has_upper_neighbour = node / side_length < side_length - 1;
    if (has_right_neighbour) add_bar(node, node + 1, 1, 0);
    if (has_upper_neighbour) add_bar(node, node + side_length, 0, 1.1);
    if (!has_right_neighbour || !has_upper_neighbour) continue;
    add_bar(node, node + side_length + 1, 0.7, 0.7);
    add_bar(node + 1, node + side_length, -0.7, 0.7);
  }
  return sparse::assemble_matrix(2L * side_length * side_length, 2L * side_length * side_length,
                                 entries);
}

// Returns a matrix with an expander graph, whose factors are dense in any ordering.
inline sparse::Matrix assemble_random_matrix(int row_count, double diagonal) {
  base::Random random(1);
  std::vector<sparse::Triplet> entries;
  for (int row = 0; row < row_count; ++row) {
    entries.push_back({row, row, diagonal});
    for (int count = 0; count < 10; ++count)
      entries.push_back({row, random.draw_integer(0, row_count - 1), random.draw_uniform(-1, 1)});
  }
  return sparse::assemble_matrix(row_count, row_count, entries);
}

}  // namespace solver_advisor::test
