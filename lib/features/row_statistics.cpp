#include "features/row_statistics.hpp"

#include <algorithm>
#include <array>

#include "base/random.hpp"
#include "features/matrix_statistics.hpp"

namespace solver_advisor::features {

std::vector<RowStatistics> compute_row_statistics(const sparse::Matrix& matrix, bool transposed) {
  const double scale = compute_unit_scale(matrix.get_max_magnitude());
  std::vector<RowStatistics> rows(matrix.get_row_count());
  const auto add_entry = [scale](RowStatistics& statistics, bool is_diagonal, double value) {
    if (is_diagonal) {
      statistics.diagonal = scale * value;
    } else {
      statistics.off_diagonal_sum += scale * value;
      statistics.magnitude_sum += std::abs(scale * value);
      statistics.square_sum += scale * value * (scale * value);
      statistics.nonzero_count += static_cast<double>(value != 0);
    }
  };
  if (matrix.get_shape().storage != sparse::Storage::full ||
      transposed == (matrix.get_shape().layout == sparse::Layout::by_rows)) {
    sparse::for_each_entry(matrix, [&](std::int64_t row, std::int64_t column, double value) {
      add_entry(rows[transposed ? column : row], row == column, value);
    });
    return rows;
  }
  // In this layout, the sums of one line stay in registers.
  matrix.visit_view([&](const auto lines) {
    for (std::int64_t line = 0; line < lines.get_line_count(); ++line) {
      RowStatistics statistics;
      for (std::int64_t entry = lines.begin(line); entry < lines.end(line); ++entry)
        add_entry(statistics, lines.get_index(entry) == line, lines.values[entry]);
      rows[line] = statistics;
    }
  });
  return rows;
}

double estimate_scaled_asymmetry(const sparse::Matrix& matrix,
                                 const std::vector<RowStatistics>& rows) {
  const double scale = compute_unit_scale(matrix.get_max_magnitude());
  const bool is_row_major = matrix.get_shape().layout == sparse::Layout::by_rows;
  return matrix.visit_view([&](const auto& lines) {
    const auto get_scaled_entry = [&](std::int64_t row, std::int64_t column) {
      const std::int64_t line = is_row_major ? row : column;
      const auto indices = lines.get_line_indices(line);
      const auto [match, match_end] =
          std::ranges::equal_range(indices, (is_row_major ? column : row) + lines.base);
      return match == match_end
                 ? 0
                 : scale * lines.values[match - lines.indices.begin()] / rows[row].diagonal;
    };
    base::Random random(1);
    double difference = 0;
    double magnitude_sum = 0;
    for (int sample = 0; sample < 1000; ++sample) {
      const auto line = static_cast<std::int64_t>(random.draw_index(rows.size()));
      if (rows[line].has_only_diagonal()) continue;
      const std::int64_t neighbour = lines.get_index(
          lines.begin(line) + random.draw_index(lines.end(line) - lines.begin(line)));
      if (neighbour == line || rows[neighbour].has_only_diagonal()) continue;
      difference += std::abs(get_scaled_entry(line, neighbour) - get_scaled_entry(neighbour, line));
      magnitude_sum += (std::abs(get_scaled_entry(line, neighbour)) +
                        std::abs(get_scaled_entry(neighbour, line))) /
                       2;
    }
    return magnitude_sum > 0 ? difference / magnitude_sum : 0;
  });
}

bool is_symmetric_except_dirichlet_rows(const sparse::Matrix& matrix,
                                        const std::vector<RowStatistics>& rows) {
  const double scale = compute_unit_scale(matrix.get_max_magnitude());
  base::Random random(1);
  std::vector<std::array<double, 2>> probes(rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (!rows[row].has_only_diagonal())
      probes[row] = {random.draw_uniform(-1, 1), random.draw_uniform(-1, 1)};
  }
  double difference = 0;
  double square_sum = 0;
  sparse::for_each_entry(matrix, [&](std::int64_t row, std::int64_t column, double value) {
    if (row == column) return;
    const double term =
        scale * value * (probes[row][0] * probes[column][1] - probes[row][1] * probes[column][0]);
    difference += term;
    square_sum += term * term;
  });
  return square_sum > 0 && std::abs(difference) <= 1e-10 * std::sqrt(square_sum);
}

}  // namespace solver_advisor::features
