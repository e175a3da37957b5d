#pragma once

#include <Eigen/SparseCore>
#include <functional>
#include <vector>

// Discrete operators on a box are built as Kronecker products of 1D operators. Axis 0 has unit
// stride.
namespace solver_advisor::bench {

using Operator = Eigen::SparseMatrix<double, Eigen::RowMajor>;
// Holds the number of cells along each axis.
using CellCounts = std::vector<int>;

[[nodiscard]] Operator make_identity(Eigen::Index size);
[[nodiscard]] Operator make_diagonal(Eigen::Index size,
                                     const std::function<double(Eigen::Index)>& compute_entry);
[[nodiscard]] Operator make_transpose(const Operator& matrix);
[[nodiscard]] Operator make_kronecker_product(const Operator& outer, const Operator& inner);
[[nodiscard]] Operator make_tensor_product(const CellCounts& cell_counts,
                                           const std::function<Operator(int)>& make_factor);
// Treats empty blocks as zero. Each block row and block column needs one non-empty block.
[[nodiscard]] Operator make_block_matrix(const std::vector<std::vector<Operator>>& blocks);

// Returns the difference along `axis` on a staggered grid with zero boundary values. The field is
// located at the interior nodes along `axis`. Along another axis, it is located at the cell
// midpoints if that axis's bit is set in `midpoint_axes`, and otherwise at the interior nodes.
[[nodiscard]] Operator make_difference_operator(const CellCounts& cell_counts, int axis,
                                                unsigned midpoint_axes = 0);
[[nodiscard]] Operator make_laplacian(const CellCounts& cell_counts);
// Maps normal components on faces to cells.
[[nodiscard]] Operator make_divergence(const CellCounts& cell_counts);
// Maps tangential components on edges to faces.
[[nodiscard]] Operator make_curl(const CellCounts& cell_counts);
// Returns the coordinate in [0, 1) along `axis` of the grid point with index `point`.
[[nodiscard]] double compute_coordinate(const std::vector<int>& point_counts, Eigen::Index point,
                                        int axis);

// Holds the matrices of Lagrange elements on an interval whose left end is clamped or free.
struct LineElements {
  Operator mass;
  Operator stiffness;
  // Holds the integrals of the test function's derivative times the trial function.
  Operator mixed;
};
[[nodiscard]] LineElements assemble_line_elements(const std::vector<double>& widths, int order,
                                                  bool is_clamped);

}  // namespace solver_advisor::bench
