#include "multigrid/stencil_assembly.hpp"

#include <algorithm>
#include <array>

namespace solver_advisor::multigrid {
namespace {

// Converts the rows of one segment at a time, in a buffer that has a plane for every coupling.
class SegmentConverter {
 public:
  SegmentConverter(const RowLayout& layout, const sparse::DistributedPart* part, double scale)
      : layout_(layout),
        part_(part),
        first_row_(part != nullptr ? part->get_first_row() : 0),
        block_size_(layout.get_block_size()),
        stride_(layout.get_grid().get_local_box().get_line_length() | 1),
        scale_(scale),
        buffer_(count_couplings(block_size_) * stride_),
        row_sums_(std::int64_t{block_size_} * block_size_ * stride_),
        is_used_(count_couplings(block_size_)),
        is_nonzero_(count_couplings(block_size_)),
        patterns_(std::size_t{27} * block_size_) {}

  // Stores the segment in the planes that `stencil` has, if it is not null.
  template <class Index>
  void convert_segment(const sparse::CompressedView<Index>& rows, const RowLayout::Segment& segment,
                       StencilMatrix* stencil) {
    add_diagonal_block(rows, segment);
    if (part_ != nullptr) add_off_diagonal_block(segment);
    flush_buffer(segment, stencil);
  }

  // Collective. Returns which couplings have been nonzero in a converted segment of any rank.
  [[nodiscard]] std::vector<bool> reduce_nonzero_flags() {
    layout_.get_grid().communicator.all_reduce_max(is_nonzero_);
    return {is_nonzero_.begin(), is_nonzero_.end()};
  }

 private:
  // The couplings of the last row with the same unknown and position relative to the box's faces.
  // Most rows repeat them, which saves the divisions that give a column's coordinates.
  struct RowPattern {
    std::vector<std::int64_t> column_distances;
    std::vector<std::int32_t> buffer_positions;
    std::vector<std::int32_t> column_unknowns;
  };

  Coupling find_coupling(const Point& node, int unknown, std::int64_t global_column) {
    const Grid& grid = layout_.get_grid();
    Coupling coupling{layout_.find_node(global_column), unknown,
                      static_cast<int>(global_column % block_size_)};
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t distance = coupling.offset[axis] - node[axis];
      const bool wraps = grid.is_periodic[axis] && 2 * std::abs(distance) > grid.shape[axis];
      coupling.offset[axis] = std::clamp<std::int64_t>(wraps ? -distance : distance, -1, 1);
    }
    is_used_[coupling.to_index(block_size_)] = 1;
    return coupling;
  }

  [[nodiscard]] std::int64_t classify_position(const Point& node, int axis) const {
    const Box& box = layout_.get_grid().get_local_box();
    if (node[axis] <= box.begin[axis]) return 0;
    return node[axis] + 1 < box.end[axis] ? 1 : 2;
  }

  template <class Index>
  void add_diagonal_block(const sparse::CompressedView<Index>& rows,
                          const RowLayout::Segment& segment) {
    Point node = segment.first_node;
    const std::int64_t line_class = 3 * classify_position(node, 1) + 9 * classify_position(node, 2);
    std::int64_t row = segment.first_row;
    for (std::int64_t x = 0; x < segment.node_count; ++x, ++node[0]) {
      RowPattern* pattern = &patterns_[(line_class + classify_position(node, 0)) * block_size_];
      for (int unknown = 0; unknown < block_size_; ++unknown, ++row, ++pattern) {
        const std::span<const Index> columns = rows.get_line_indices(row);
        if (!matches_pattern(columns, row + rows.base, *pattern))
          record_pattern(columns, row + rows.base, first_row_ - rows.base, node, unknown, *pattern);
        add_row(rows.values.data() + rows.begin(row), *pattern, x, unknown);
      }
    }
  }

  template <class Index>
  static bool matches_pattern(std::span<const Index> columns, std::int64_t row,
                              const RowPattern& pattern) {
    if (columns.size() != pattern.column_distances.size()) return false;
    std::int64_t difference = 0;
    for (std::size_t entry = 0; entry < columns.size(); ++entry)
      difference |= (columns[entry] - row) ^ pattern.column_distances[entry];
    return difference == 0;
  }

  template <class Index>
  void record_pattern(std::span<const Index> columns, std::int64_t row, std::int64_t column_shift,
                      const Point& node, int unknown, RowPattern& pattern) {
    pattern.column_distances.resize(columns.size());
    pattern.buffer_positions.resize(columns.size());
    pattern.column_unknowns.resize(columns.size());
    for (std::size_t entry = 0; entry < columns.size(); ++entry) {
      const Coupling coupling = find_coupling(node, unknown, columns[entry] + column_shift);
      pattern.column_distances[entry] = columns[entry] - row;
      pattern.buffer_positions[entry] =
          static_cast<std::int32_t>(coupling.to_index(block_size_) * stride_);
      pattern.column_unknowns[entry] = coupling.column;
    }
  }

  void add_row(const double* values, const RowPattern& pattern, std::int64_t x, int unknown) {
    float* const coefficients = &buffer_[x];
    double* const sums = &row_sums_[(x * block_size_ + unknown) * block_size_];
    const std::int32_t* const positions = pattern.buffer_positions.data();
    const std::int32_t* const column_unknowns = pattern.column_unknowns.data();
    const double scale = scale_;
    const std::size_t count = pattern.buffer_positions.size();
    double scalar_sum = 0;
    for (std::size_t entry = 0; entry < count; ++entry) {
      const double value = scale * values[entry];
      coefficients[positions[entry]] += static_cast<float>(value);
      if (block_size_ == 1) {
        scalar_sum += value;
      } else {
        sums[column_unknowns[entry]] += value;
      }
    }
    sums[0] += scalar_sum;
  }

  void add_off_diagonal_block(const RowLayout::Segment& segment) {
    const sparse::CompressedView<std::int64_t> rows = part_->off_diagonal_block.get_view();
    for (std::int64_t index = 0; index < segment.node_count * block_size_; ++index) {
      const std::int64_t row = segment.first_row + index;
      for (std::int64_t entry = rows.begin(row); entry < rows.end(row); ++entry) {
        const std::int64_t x = index / block_size_;
        const auto& [first_x, y, z] = segment.first_node;
        const Coupling coupling = find_coupling(
            {first_x + x, y, z}, static_cast<int>(index % block_size_), rows.get_index(entry));
        const double value = scale_ * rows.values[entry];
        buffer_[coupling.to_index(block_size_) * stride_ + x] += static_cast<float>(value);
        row_sums_[index * block_size_ + coupling.column] += value;
      }
    }
  }

  void flush_buffer(const RowLayout::Segment& segment, StencilMatrix* stencil) {
    for (std::int64_t index = 0; index < std::ssize(is_used_); ++index) {
      if (is_used_[index] == 0) continue;
      const std::span<float> values(&buffer_[index * stride_], segment.node_count);
      if (is_nonzero_[index] == 0) {
        int nonzero_count = 0;
        for (const float value : values) nonzero_count += value != 0 ? 1 : 0;
        is_nonzero_[index] = nonzero_count > 0 ? 1 : 0;
      }
      if (stencil != nullptr && stencil->planes[index] >= 0) {
        GridArray& array = stencil->coefficients;
        std::ranges::copy(values, array.get_values(segment.first_node) +
                                      stencil->planes[index] * array.get_plane_stride());
      }
      std::ranges::fill(values, 0);
    }
    const std::int64_t sum_count = std::int64_t{block_size_} * block_size_;
    for (std::int64_t plane = 0; stencil != nullptr && plane < sum_count; ++plane) {
      float* const sums = stencil->row_sums.get_values(segment.first_node) +
                          plane * stencil->row_sums.get_plane_stride();
      for (std::int64_t x = 0; x < segment.node_count; ++x)
        sums[x] = static_cast<float>(row_sums_[x * sum_count + plane]);
    }
    std::ranges::fill(row_sums_, 0);
  }

  const RowLayout& layout_;
  const sparse::DistributedPart* part_;
  std::int64_t first_row_;
  int block_size_;
  // An odd stride keeps the planes from evicting each other in the cache.
  std::int64_t stride_;
  double scale_;
  std::vector<float> buffer_;
  std::vector<double> row_sums_;
  std::vector<std::uint8_t> is_used_;
  std::vector<double> is_nonzero_;
  std::vector<RowPattern> patterns_;
};

}  // namespace

StencilMatrix assemble_stencil_matrix(const sparse::Matrix& matrix,
                                      const sparse::DistributedPart* part, RowLayout& layout,
                                      double scale) {
  const std::vector<RowLayout::Segment>& segments = layout.get_segments();
  SegmentConverter converter(layout, part, scale);
  const auto convert_segments = [&](std::size_t interval, StencilMatrix* stencil) {
    matrix.visit_view([&](const auto& rows) {
      for (std::size_t index = 0; index < segments.size(); ++index) {
        if (index % interval == 0 || index + 1 == segments.size())
          converter.convert_segment(rows, segments[index], stencil);
      }
    });
    return converter.reduce_nonzero_flags();
  };
  // Stored zeros get no plane. A sample predicts the planes; if it misses one, a second pass runs.
  constexpr std::size_t kSampleInterval = 37;
  std::vector<bool> is_stored = convert_segments(kSampleInterval, nullptr);
  while (true) {
    StencilMatrix stencil(layout.get_grid(), layout.get_block_size(), is_stored);
    if (std::vector<bool> is_nonzero = convert_segments(1, &stencil); is_nonzero != is_stored) {
      is_stored = std::move(is_nonzero);
      continue;
    }
    layout.send_to_owners(stencil.coefficients);
    layout.send_to_owners(stencil.row_sums);
    return stencil;
  }
}

}  // namespace solver_advisor::multigrid
