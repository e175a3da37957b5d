// Prints the best recommendation and the predicted SpMV time for an Eigen matrix, without copying
// it.
#include <Eigen/SparseCore>
#include <iostream>
#include <solver_advisor/solver_advisor.hpp>

int main() try {
  Eigen::SparseMatrix<double> matrix(100, 100);
  for (int row = 0; row < matrix.rows(); ++row) {
    matrix.insert(row, row) = 2;
    if (row > 0) matrix.insert(row, row - 1) = -1.5;
    if (row > 0) matrix.insert(row - 1, row) = -0.5;
  }
  matrix.makeCompressed();

  const auto best = solver_advisor::recommend(matrix).front();
  std::cout << best.options << '\n' << best.method << " with " << best.preconditioner << '\n';
  for (const auto& [name, value] : best.parameters) std::cout << name << " = " << value << '\n';
  std::cout << "MatMult: " << solver_advisor::predict_spmv(matrix).seconds << " s\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
