// Solves two systems with an Eigen matrix.
#include <Eigen/SparseCore>
#include <iostream>
#include <solver_advisor/solver.hpp>

int main() try {
  Eigen::SparseMatrix<double> matrix =
      Eigen::Matrix3d{{2, -1, 0}, {-1, 2, -1}, {0, -1, 2}}.sparseView();
  const Eigen::Vector3d b(1, 0, 1);

  solver_advisor::Solver solver(matrix);
  Eigen::VectorXd x = solver.solve(b);
  std::cout << "x = " << x.transpose() << '\n';
  matrix *= 2;
  solver.set_matrix(matrix);
  x = solver.solve(b);
  std::cout << "x = " << x.transpose() << " with " << solver.get_result().config_id << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
