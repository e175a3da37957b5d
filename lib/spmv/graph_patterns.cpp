#include <algorithm>
#include <cmath>

#include "spmv/pattern_families.hpp"

namespace solver_advisor::spmv::families {
namespace {

using base::Random;

int compute_row_count(double entry_count, double row_length) {
  return std::max(2, static_cast<int>(entry_count / row_length));
}

// Returns an index at a log-uniform distance of at most `max_distance` from `centre`.
int draw_nearby_index(int centre, double max_distance, Random& random) {
  const auto distance = static_cast<int>(random.draw_log_uniform(1, max_distance + 1));
  return random.draw_bernoulli(0.5) ? centre + distance : centre - distance;
}

Pattern generate_diagonals(double entry_count, Random& random) {
  const auto diagonal_count = static_cast<int>(random.draw_log_uniform(1, 40));
  const int row_count = compute_row_count(entry_count, diagonal_count);
  const double max_distance = random.draw_log_uniform(1, row_count);
  std::vector<int> offsets{0};
  while (std::ssize(offsets) < diagonal_count)
    offsets.push_back(draw_nearby_index(0, max_distance + diagonal_count, random));
  std::ranges::sort(offsets);
  return build_pattern(row_count, row_count, [&](int row, Row& columns) {
    for (const int offset : offsets) columns.push_back(row + offset);
  });
}

}  // namespace

Pattern generate_bands(double entry_count, Random& random) {
  if (random.draw_bernoulli(0.3)) return generate_diagonals(entry_count, random);
  const double half_width =
      random.draw_log_uniform(1, std::clamp(std::sqrt(entry_count) / 2, 2.0, 400.0));
  const double density = random.draw_bernoulli(0.5) ? 1 : random.draw_uniform(0.2, 1);
  const double width_change_probability =
      random.draw_bernoulli(0.4) ? 0 : random.draw_log_uniform(0.003, 1);
  const int row_count = compute_row_count(entry_count, 1 + 2 * half_width * density);
  auto width = static_cast<int>(half_width);
  return build_pattern(row_count, row_count, [&](int row, Row& columns) {
    if (random.draw_bernoulli(width_change_probability))
      width = static_cast<int>(half_width * random.draw_uniform(0.5, 1.6));
    for (int column = row - width; column <= row + width; ++column) {
      if (column == row || random.draw_bernoulli(density)) columns.push_back(column);
    }
  });
}

Pattern generate_blocks(double entry_count, Random& random) {
  const double mean_block_size =
      random.draw_log_uniform(1.5, std::clamp(std::sqrt(entry_count) / 4, 2.0, 60.0));
  const double relative_variation = random.draw_bernoulli(0.4) ? 0 : random.draw_uniform(0.2, 1);
  const int max_degree = random.draw_integer(0, 8);
  const int min_degree = random.draw_bernoulli(0.5) ? max_degree : 0;
  const int block_count = compute_row_count(
      entry_count, mean_block_size * mean_block_size * (1 + (max_degree + min_degree) / 2.0));
  const double max_distance = random.draw_log_uniform(1, block_count) + max_degree;
  std::vector<int> block_offsets{0};
  while (std::ssize(block_offsets) <= block_count) {
    const double size =
        mean_block_size * random.draw_uniform(1 - relative_variation, 1 + relative_variation);
    block_offsets.push_back(block_offsets.back() +
                            std::max(1, static_cast<int>(std::lround(size))));
  }
  int block = -1;
  std::vector<int> neighbours;
  return build_pattern(block_offsets.back(), block_offsets.back(), [&](int row, Row& columns) {
    if (row == block_offsets[block + 1]) {
      neighbours.assign(1 + random.draw_integer(min_degree, max_degree), ++block);
      for (std::size_t edge = 1; edge < neighbours.size(); ++edge) {
        neighbours[edge] =
            std::clamp(draw_nearby_index(block, max_distance, random), 0, block_count - 1);
      }
      std::ranges::sort(neighbours);
      neighbours.erase(std::ranges::unique(neighbours).begin(), neighbours.end());
    }
    for (const int neighbour : neighbours) {
      for (int column = block_offsets[neighbour]; column < block_offsets[neighbour + 1]; ++column)
        columns.push_back(column);
    }
  });
}

Pattern generate_power_law(double entry_count, Random& random) {
  const double tail_index = random.draw_uniform(1.2, 3);
  const double min_length = random.draw_log_uniform(1, 15);
  const double skew_exponent = random.draw_uniform(1, 5);
  const double local_probability = random.draw_bernoulli(0.4) ? 0 : random.draw_uniform();
  const int row_count = compute_row_count(entry_count, min_length * tail_index / (tail_index - 1));
  const double max_distance = random.draw_log_uniform(1, row_count) + 10;
  // A large odd multiplier distributes the high-degree columns over the whole vector.
  const std::int64_t multiplier = random.draw_bernoulli(0.5) ? 1 : 1'000'003;
  return build_pattern(row_count, row_count, [&](int row, Row& columns) {
    const double row_length = std::min(
        min_length * std::pow(1 - random.draw_uniform(), -1 / tail_index), row_count / 2.0);
    while (static_cast<double>(columns.size()) + 1 <= row_length) {
      const auto rank =
          static_cast<std::int64_t>(row_count * std::pow(random.draw_uniform(), skew_exponent));
      columns.push_back(random.draw_bernoulli(local_probability)
                            ? draw_nearby_index(row, max_distance, random)
                            : static_cast<int>(rank * multiplier % row_count));
    }
  });
}

Pattern generate_circuit(double entry_count, Random& random) {
  const int max_degree = random.draw_integer(1, 12);
  const double rewiring_probability = random.draw_log_uniform(0.01, 1);
  const int dense_row_count = random.draw_integer(0, 4);
  const double dense_row_density = random.draw_log_uniform(0.01, 1);
  const int row_count = compute_row_count(
      entry_count, 1.5 + max_degree / 2.0 + 2 * dense_row_count * dense_row_density);
  const double max_distance = random.draw_log_uniform(1, row_count) + max_degree;
  // A subcircuit of a few nodes repeats. Each node gets new edges with `rewiring_probability`.
  std::vector<std::vector<int>> subcircuit(
      static_cast<std::size_t>(random.draw_log_uniform(1, 100)));
  return build_pattern(row_count, row_count, [&](int row, Row& columns) {
    std::vector<int>& offsets = subcircuit[row % subcircuit.size()];
    if (offsets.empty() || random.draw_bernoulli(rewiring_probability)) {
      offsets.assign(1 + random.draw_integer(1, max_degree), 0);
      for (std::size_t edge = 1; edge < offsets.size(); ++edge)
        offsets[edge] = draw_nearby_index(0, max_distance, random);
    }
    for (const int offset : offsets) columns.push_back(row + offset);
    for (int dense_column = row_count - dense_row_count; dense_column < row_count; ++dense_column) {
      if (random.draw_bernoulli(dense_row_density)) columns.push_back(dense_column);
    }
    for (int column = 0; row >= row_count - dense_row_count && column < row_count; ++column) {
      if (random.draw_bernoulli(dense_row_density)) columns.push_back(column);
    }
  });
}

Pattern generate_scattered(double entry_count, Random& random) {
  const double row_length = random.draw_log_uniform(1, 100);
  const double relative_variation = random.draw_bernoulli(0.4) ? 0 : random.draw_uniform();
  const double nonempty_fraction = random.draw_bernoulli(0.8) ? 1 : random.draw_uniform(0.15, 1);
  const int row_count = compute_row_count(entry_count, row_length * nonempty_fraction);
  const double aspect_ratio = random.draw_bernoulli(0.6) ? 1 : random.draw_log_uniform(0.05, 10);
  const auto column_count = static_cast<int>(std::clamp(row_count * aspect_ratio, 2.0, 2e7));
  const auto window_size = static_cast<int>(
      random.draw_bernoulli(0.4)
          ? column_count
          : std::min<double>(column_count, row_length * random.draw_log_uniform(2, 1e5)));
  return build_pattern(row_count, column_count, [&](int row, Row& columns) {
    if (!random.draw_bernoulli(nonempty_fraction)) return;
    const auto first_column =
        static_cast<int>(std::int64_t{row} * (column_count - window_size) / row_count);
    columns.resize(std::lround(
        row_length * random.draw_uniform(1 - relative_variation, 1 + relative_variation)));
    for (int& column : columns) column = first_column + random.draw_integer(0, window_size - 1);
  });
}

}  // namespace solver_advisor::spmv::families
