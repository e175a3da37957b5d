#pragma once

#include <Eigen/Core>
#include <vector>

#include "base/random.hpp"
#include "grid_operators.hpp"

namespace solver_advisor::bench {

// Assembles a square matrix of uniform blocks by summing contributions.
class MatrixAssembler {
 public:
  explicit MatrixAssembler(int node_count, int block_size = 1)
      : row_count_(node_count * block_size), block_size_(block_size) {}

  void add_entry(int row, int column, double value) { entries_.emplace_back(row, column, value); }

  void add_block(int row_node, int column_node, const Eigen::MatrixXd& block) {
    for (int row = 0; row < block_size_; ++row) {
      for (int column = 0; column < block_size_; ++column) {
        if (block(row, column) != 0)
          add_entry(row_node * block_size_ + row, column_node * block_size_ + column,
                    block(row, column));
      }
    }
  }

  // Adds a conservative transfer from unknown `from` to unknown `to`.
  void add_flow(int from, int to, double rate) {
    add_entry(from, from, rate);
    add_entry(to, from, -rate);
  }

  void add_conductor(int first_node, int second_node, double conductance) {
    add_flow(first_node, second_node, conductance);
    add_flow(second_node, first_node, conductance);
  }

  void add_to_diagonal(double value) {
    for (int row = 0; row < row_count_; ++row) add_entry(row, row, value);
  }

  [[nodiscard]] Operator assemble_matrix() const {
    Operator matrix(row_count_, row_count_);
    matrix.setFromTriplets(entries_.begin(), entries_.end());
    return matrix;
  }

 private:
  int row_count_;
  int block_size_;
  std::vector<Eigen::Triplet<double>> entries_;
};

// Returns a block whose entries are uniform in [-1, 1] with probability `density`, and otherwise
// zero.
[[nodiscard]] inline Eigen::MatrixXd make_random_block(int size, double density,
                                                       base::Random& random) {
  Eigen::MatrixXd block(size, size);
  for (double& entry : block.reshaped())
    entry = random.draw_bernoulli(density) ? random.draw_uniform(-1, 1) : 0;
  return block;
}

// Multiplies the rows, and with probability 1/2 the columns, by log-uniform factors between 1 /
// `max_row_scale` and `max_row_scale`.
[[nodiscard]] inline Operator apply_random_scaling(const Operator& matrix, double max_row_scale,
                                                   base::Random& random) {
  const auto draw_scaling = [&](double max_scale) {
    return make_diagonal(matrix.rows(), [&](Eigen::Index) {
      return random.draw_log_uniform(1 / max_scale, max_scale);
    });
  };
  const double max_column_scale = random.draw_bernoulli(0.5) ? max_row_scale : 1;
  const Operator scaled = draw_scaling(max_row_scale) * matrix;
  return scaled * draw_scaling(max_column_scale);
}

}  // namespace solver_advisor::bench
