// Solves a Poisson problem with deal.II: through its PETSc wrappers, whose options select the
// advisor, and from its own matrix class.
#include <deal.II/base/function.h>
#include <deal.II/base/mpi.h>
#include <deal.II/base/quadrature_lib.h>
#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/grid/grid_generator.h>
#include <deal.II/lac/dynamic_sparsity_pattern.h>
#include <deal.II/lac/petsc_precondition.h>
#include <deal.II/lac/petsc_solver.h>
#include <deal.II/lac/petsc_sparse_matrix.h>
#include <deal.II/lac/petsc_vector.h>
#include <deal.II/lac/sparse_matrix.h>
#include <deal.II/numerics/matrix_tools.h>
#include <deal.II/numerics/vector_tools.h>

#include <iostream>
#include <solver_advisor/solver.hpp>
#include <vector>

using namespace dealii;

namespace {

Vector<double> solve_with_petsc(const SparseMatrix<double>& source, const Vector<double>& rhs) {
  PETScWrappers::SparseMatrix matrix(source.get_sparsity_pattern());
  for (const auto& entry : source) matrix.set(entry.row(), entry.column(), entry.value());
  matrix.compress(VectorOperation::insert);
  const PETScWrappers::MPI::Vector b(MPI_COMM_SELF, rhs, rhs.size());
  PETScWrappers::MPI::Vector x(MPI_COMM_SELF, rhs.size(), rhs.size());

  SolverControl control(1000, 1e-10 * rhs.l2_norm());
  PETScWrappers::SolverCG cg(control, MPI_COMM_SELF);
  cg.solve(matrix, x, b, PETScWrappers::PreconditionJacobi(matrix));
  std::cout << "PETSc wrappers: " << control.last_step() << " iterations\n";
  return Vector<double>(x);
}

Vector<double> solve_from_arrays(const SparseMatrix<double>& matrix, const Vector<double>& rhs) {
  std::vector<int> offsets(matrix.m() + 1), columns;
  std::vector<double> values;
  for (const auto& entry : matrix) {
    columns.push_back(entry.column());
    values.push_back(entry.value());
    offsets[entry.row() + 1] = values.size();
  }
  Vector<double> x(rhs.size());
  solver_advisor::Solver solver(matrix.m(), values.size(), offsets.data(), columns.data(),
                                values.data());
  solver.solve(rhs.size(), rhs.data(), nullptr, x.data());
  std::cout << "arrays: " << solver.get_result().config_id << '\n';
  return x;
}

}  // namespace

int main(int argc, char** argv) {
  const Utilities::MPI::MPI_InitFinalize mpi(argc, argv, 1);
  Triangulation<2> mesh;
  GridGenerator::hyper_cube(mesh);
  mesh.refine_global(7);
  DoFHandler<2> dofs(mesh);
  dofs.distribute_dofs(FE_Q<2>(2));
  DynamicSparsityPattern dynamic_pattern(dofs.n_dofs());
  DoFTools::make_sparsity_pattern(dofs, dynamic_pattern);
  SparsityPattern pattern;
  pattern.copy_from(dynamic_pattern);

  SparseMatrix<double> matrix(pattern);
  Vector<double> rhs(dofs.n_dofs());
  Vector<double> boundary_solution(dofs.n_dofs());
  MatrixCreator::create_laplace_matrix(dofs, QGauss<2>(3), matrix,
                                       Functions::ConstantFunction<2>(1), rhs);
  std::map<types::global_dof_index, double> boundary_values;
  VectorTools::interpolate_boundary_values(dofs, 0, Functions::ZeroFunction<2>(), boundary_values);
  MatrixTools::apply_boundary_values(boundary_values, matrix, boundary_solution, rhs);

  // The solution's maximum is at the centre, and is known from its Fourier series.
  for (const auto solve : {solve_with_petsc, solve_from_arrays}) {
    if (std::abs(solve(matrix, rhs).linfty_norm() - 0.0736713533) > 1e-8) return 1;
  }
}
