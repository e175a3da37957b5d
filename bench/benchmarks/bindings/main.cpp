// Times a solve of about 10 ms through each compiled binding, against PETSc calls on the same
// arrays. Each sample creates a solver, solves and destroys it. The bindings run in random order.

#include <solver_advisor/petsc.h>

#include <Eigen/SparseCore>
#include <algorithm>
#include <functional>
#include <random>
#include <ranges>
#include <solver_advisor/solver.hpp>
#include <vector>

#include "base/format.hpp"
#include "base/statistics.hpp"
#include "base/stopwatch.hpp"
#include "petsc/petsc_system.hpp"
#include "sparse/triplets.hpp"

extern "C" int solve_from_fortran(int row_count, const int* offsets, const int* indices,
                                  const double* values, const double* b, double* x);

namespace solver_advisor::worker {
namespace {

// The seven-point Laplacian on a grid of this side takes about 10 ms.
constexpr int kSide = 26;
constexpr int kRowCount = kSide * kSide * kSide;
constexpr int kSampleCount = 300;

sparse::Matrix make_laplacian() {
  std::vector<sparse::Triplet> triplets;
  for (int row = 0; row < kRowCount; ++row) {
    triplets.push_back({row, row, 6});
    for (const int stride : {1, kSide, kSide * kSide}) {
      if (row / stride % kSide == 0) continue;
      triplets.push_back({row, row - stride, -1});
      triplets.push_back({row - stride, row, -1});
    }
  }
  return sparse::assemble_matrix(kRowCount, kRowCount, triplets);
}

std::vector<int> add_one(std::span<const int> indices) {
  return {std::from_range, indices | std::views::transform([](int index) { return index + 1; })};
}

void compare_bindings() {
  const sparse::Matrix matrix = make_laplacian();
  const auto& rows = matrix.get_csr_view();
  const std::int64_t entry_count = std::ssize(rows.values);
  const PetscSystem system(rows);
  const Eigen::SparseMatrix<double> by_columns = Eigen::Map<const Eigen::SparseMatrix<double>>(
      kRowCount, kRowCount, entry_count, rows.offsets.data(), rows.indices.data(),
      rows.values.data());
  const Eigen::SparseMatrix<double, Eigen::RowMajor> by_rows = by_columns;
  auto petsc_rows = sparse::copy_full_rows<PetscInt>(matrix, true);
  const std::vector<int> fortran_offsets = add_one(rows.offsets);
  const std::vector<int> fortran_indices = add_one(rows.indices);
  const Eigen::VectorXd b = Eigen::VectorXd::Ones(kRowCount);
  Eigen::VectorXd x(kRowCount);

  const auto solve_with_mat = [&](Mat mat) {
    PetscHandle<KSP, KSPDestroy> ksp;
    check_petsc(KSPCreate(PETSC_COMM_SELF, ksp.get_address()));
    check_petsc(KSPSetType(ksp.get(), KSPADVISOR));
    check_petsc(KSPSetOperators(ksp.get(), mat, mat));
    check_petsc(KSPSetTolerances(ksp.get(), 1e-8, 0, PETSC_DEFAULT, PETSC_DEFAULT));
    check_petsc(KSPSetFromOptions(ksp.get()));
    check_petsc(KSPSolve(ksp.get(), system.get_b(), system.get_x()));
  };
  const auto solve_with_petsc = [&] {
    PetscHandle<Mat, MatDestroy> mat;
    check_petsc(MatCreateSeqAIJWithArrays(PETSC_COMM_SELF, kRowCount, kRowCount,
                                          petsc_rows.offsets.data(), petsc_rows.indices.data(),
                                          petsc_rows.values.data(), mat.get_address()));
    solve_with_mat(mat.get());
  };
  const auto solve_with_c = [&] {
    solver_advisor_solver* solver = nullptr;
    detail::check(solver_advisor_solver_create_i32(kRowCount, entry_count, rows.offsets.data(),
                                                   rows.indices.data(), rows.values.data(), 0, 0,
                                                   &solver));
    detail::check(solver_advisor_solver_solve(solver, kRowCount, b.data(), nullptr, x.data()));
    solver_advisor_solver_destroy(solver);
  };
  const auto solve_with_fortran = [&] {
    detail::check(static_cast<solver_advisor_status>(
        solve_from_fortran(kRowCount, fortran_offsets.data(), fortran_indices.data(),
                           rows.values.data(), b.data(), x.data())));
  };
  const std::vector<std::pair<const char*, std::function<void()>>> bindings{
      {"PETSc", solve_with_petsc},
      {"PETSc with an existing Mat", [&] { solve_with_mat(system.get_matrix()); }},
      {"C", solve_with_c},
      {"C++ (Eigen, by rows)", [&] { x = Solver(by_rows).solve(b); }},
      {"C++ (Eigen, by columns)", [&] { x = Solver(by_columns).solve(b); }},
      {"Fortran", solve_with_fortran},
      {"PETSc again", solve_with_petsc}};

  std::vector<std::vector<double>> samples(bindings.size());
  std::vector order(std::from_range, std::views::iota(0UZ, bindings.size()));
  std::mt19937 generator(std::random_device{}());
  for (int sample = 0; sample < kSampleCount; ++sample) {
    std::ranges::shuffle(order, generator);
    for (const std::size_t index : order) {
      const base::Stopwatch stopwatch;
      bindings[index].second();
      samples[index].push_back(stopwatch.get_elapsed_seconds());
    }
  }
  for (const auto& [binding, seconds] : std::views::zip(bindings, samples)) {
    std::vector<double> ratios(std::from_range,
                               std::views::zip_transform(std::divides(), seconds, samples[0]));
    base::print("{}: {:.2f} ms, {:+.1f}%\n", binding.first, 1e3 * base::compute_median(seconds),
                100 * (base::compute_median(ratios) - 1));
  }
}

}  // namespace
}  // namespace solver_advisor::worker

int main() try {
  using namespace solver_advisor::worker;
  initialise_petsc();
  check_petsc(solver_advisor_petsc_register());
  compare_bindings();
  return PetscFinalize();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
