#include "petsc_features.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "petsc/petsc_system.hpp"

namespace solver_advisor::bench {
namespace {

using worker::check_petsc;
using OwnedMat = worker::PetscHandle<Mat, MatDestroy>;

template <class Visitor>
void for_each_row(Mat matrix, const Visitor& visit_row) {
  PetscInt row_count = 0;
  check_petsc(MatGetSize(matrix, &row_count, nullptr));
  for (PetscInt row = 0; row < row_count; ++row) {
    PetscInt length = 0;
    const PetscInt* columns = nullptr;
    const PetscScalar* values = nullptr;
    check_petsc(MatGetRow(matrix, row, &length, &columns, &values));
    visit_row(row, std::span(columns, length), values);
    check_petsc(MatRestoreRow(matrix, row, &length, &columns, &values));
  }
}

// Counts the off-diagonal nonzeros of A + `factor` A^T.
double count_off_diagonal_nonzeros_of_sum(Mat matrix, double factor) {
  OwnedMat sum;
  check_petsc(MatTranspose(matrix, MAT_INITIAL_MATRIX, sum.get_address()));
  check_petsc(MatAYPX(sum.get(), factor, matrix, UNKNOWN_NONZERO_PATTERN));
  std::int64_t count = 0;
  for_each_row(sum.get(),
               [&](PetscInt row, std::span<const PetscInt> columns, const double* values) {
                 for (std::size_t k = 0; k < columns.size(); ++k)
                   count += columns[k] != row && values[k] != 0 ? 1 : 0;
               });
  return static_cast<double>(count);
}

void make_pattern(Mat matrix, OwnedMat& pattern) {
  MatInfo info{};
  PetscScalar* values = nullptr;
  check_petsc(MatGetInfo(matrix, MAT_LOCAL, &info));
  check_petsc(MatDuplicate(matrix, MAT_COPY_VALUES, pattern.get_address()));
  check_petsc(MatSeqAIJGetArray(pattern.get(), &values));
  for (double& value : std::span(values, static_cast<std::size_t>(info.nz_used)))
    value = value != 0 ? 1 : 0;
  check_petsc(MatSeqAIJRestoreArray(pattern.get(), &values));
}

struct TriangleStatistics {
  double nonzero_count = 0;
  double bandwidth = 0;
  double distance_sum = 0;

  void add_entry(double distance) {
    nonzero_count += 1;
    bandwidth = std::max(bandwidth, distance);
    distance_sum += distance;
  }
};

// PETSc has no functions for these statistics, so one loop over MatGetRow() computes them all.
struct RowStatistics {
  TriangleStatistics lower;
  TriangleStatistics upper;
  double row_count = 0;
  double nonzero_count = 0;
  double max_row_length = 0;
  double unit_entry_count = 0;
  double dominant_row_count = 0;
  double max_diagonal = 0;
  double min_diagonal = HUGE_VAL;

  void add_row(PetscInt row, std::span<const PetscInt> columns, const double* values) {
    double length = 0;
    double diagonal = 0;
    double off_diagonal_sum = 0;
    for (std::size_t k = 0; k < columns.size(); ++k) {
      if (values[k] == 0) continue;
      length += 1;
      unit_entry_count += values[k] == 1 ? 1 : 0;
      (columns[k] == row ? diagonal : off_diagonal_sum) += std::abs(values[k]);
      if (columns[k] != row)
        (columns[k] < row ? lower : upper)
            .add_entry(std::abs(static_cast<double>(columns[k] - row)));
    }
    row_count += 1;
    nonzero_count += length;
    max_row_length = std::max(max_row_length, length);
    dominant_row_count += diagonal > off_diagonal_sum ? 1 : 0;
    max_diagonal = std::max(max_diagonal, diagonal);
    if (diagonal > 0) min_diagonal = std::min(min_diagonal, diagonal);
  }
};

double compute_norm(Mat matrix, NormType type) {
  PetscReal norm = 0;
  check_petsc(MatNorm(matrix, type, &norm));
  return norm;
}

}  // namespace

std::map<std::string, double> compute_basic_features_with_petsc(Mat matrix) {
  RowStatistics statistics;
  for_each_row(matrix, [&](auto... row) { statistics.add_row(row...); });
  OwnedMat pattern;
  make_pattern(matrix, pattern);
  const double off_diagonal_count =
      std::max(1.0, statistics.lower.nonzero_count + statistics.upper.nonzero_count);
  const double full_distance_sum = (std::pow(statistics.row_count, 3) - statistics.row_count) / 6;
  return {{"rows", statistics.row_count},
          {"nonzeros", statistics.nonzero_count},
          {"lower_nonzeros", statistics.lower.nonzero_count},
          {"upper_nonzeros", statistics.upper.nonzero_count},
          {"max_row_nonzeros", statistics.max_row_length},
          {"mean_row_nonzeros", statistics.nonzero_count / statistics.row_count},
          {"max_diagonal", statistics.max_diagonal},
          {"min_diagonal", statistics.max_diagonal > 0 ? statistics.min_diagonal : 0},
          {"lower_bandwidth", statistics.lower.bandwidth},
          {"upper_bandwidth", statistics.upper.bandwidth},
          {"ones", statistics.unit_entry_count},
          {"dominant_rows", statistics.dominant_row_count},
          {"lower_spread", statistics.lower.distance_sum / full_distance_sum},
          {"upper_spread", statistics.upper.distance_sum / full_distance_sum},
          {"symmetry", 1 - count_off_diagonal_nonzeros_of_sum(matrix, -1) / off_diagonal_count},
          {"skew_symmetry", 1 - count_off_diagonal_nonzeros_of_sum(matrix, 1) / off_diagonal_count},
          {"pattern_symmetry",
           1 - count_off_diagonal_nonzeros_of_sum(pattern.get(), -1) / off_diagonal_count},
          {"one_norm", compute_norm(matrix, NORM_1)},
          {"infinity_norm", compute_norm(matrix, NORM_INFINITY)},
          {"frobenius_norm", compute_norm(matrix, NORM_FROBENIUS)}};
}

}  // namespace solver_advisor::bench
