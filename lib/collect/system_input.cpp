#include "collect/system_input.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.hpp"
#include "base/random.hpp"
#include "io/matrix_file.hpp"
#include "io/system_file.hpp"
#include "sparse/residual.hpp"

namespace solver_advisor::collect {
namespace {

std::vector<double> read_right_hand_side(const std::string& path, std::int64_t row_count) {
  std::vector<double> b = io::read_vector(path);
  if (std::ssize(b) != row_count) {
    base::throw_error(base::ErrorCode::invalid_file,
                      "{}: the right-hand side has {} entries, but the matrix has {} rows.{}", path,
                      b.size(), row_count,
                      std::ssize(b) == row_count + 1
                          ? " If the first line is a header or an entry count, remove it."
                          : "");
  }
  return b;
}

// b = A x lies in the range of A, so the system is consistent even if A is singular.
std::vector<double> generate_right_hand_side(const sparse::Matrix& matrix) {
  base::Random random(1);
  std::vector<double> x(matrix.get_shape().column_count);
  std::ranges::generate(x, [&] { return random.draw_uniform(); });
  std::vector<double> b(matrix.get_row_count());
  sparse::multiply_vector(matrix, x, b);
  return b;
}

// Tests |A v|_i <= tolerance * |A_i|_1 * |v|_inf for each row i and basis vector v.
bool is_null_space(const sparse::Matrix& matrix, std::span<const double> basis) {
  constexpr double kTolerance = 1e-7;
  if (basis.empty()) return true;
  const std::vector<double> row_norms = sparse::compute_row_norms(matrix);
  std::vector<double> product(matrix.get_row_count());
  for (std::size_t offset = 0; offset < basis.size(); offset += product.size()) {
    const std::span<const double> vector = basis.subspan(offset, product.size());
    const auto [minimum, maximum] = std::ranges::minmax(vector);
    sparse::multiply_vector(matrix, vector, product);
    for (std::size_t row = 0; row < product.size(); ++row) {
      if (std::abs(product[row]) > kTolerance * row_norms[row] * std::max(-minimum, maximum))
        return false;
    }
  }
  return true;
}

}  // namespace

SystemInput read_system_input(const std::string& matrix_path, const std::string& rhs_path,
                              io::PetscTriangle petsc_triangle) {
  sparse::LinearSystem system = io::read_system(
      matrix_path, {.petsc_triangle = petsc_triangle, .read_stored_rhs = rhs_path.empty()});
  // The null space may be that of an operator that the capture lacks, such as a matrix-free one.
  if (!is_null_space(system.get_operator(), system.attachments.null_space))
    system.attachments.null_space.clear();
  if (!rhs_path.empty()) {
    system.b = read_right_hand_side(rhs_path, system.matrix.get_row_count());
    return {std::move(system), RhsSource::rhs_file};
  }
  if (!system.b.empty()) return {std::move(system), RhsSource::matrix_file};
  system.b = generate_right_hand_side(system.matrix);
  return {std::move(system), RhsSource::generated};
}

}  // namespace solver_advisor::collect
