#include "multigrid/box_exchange.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace solver_advisor::multigrid {
namespace {

Box translate_box(Box box, const Point& shift, int sign) {
  for (int axis = 0; axis < 3; ++axis) {
    box.begin[axis] += sign * shift[axis];
    box.end[axis] += sign * shift[axis];
  }
  return box;
}

Box intersect_boxes(const Box& first, const Box& second) {
  Box common;
  for (int axis = 0; axis < 3; ++axis) {
    common.begin[axis] = std::max(first.begin[axis], second.begin[axis]);
    common.end[axis] = std::max(common.begin[axis], std::min(first.end[axis], second.end[axis]));
  }
  return common;
}

std::vector<Point> list_periodic_shifts(const Grid& grid) {
  std::vector<Point> shifts{Point{}};
  for (int axis = 0; axis < 3; ++axis) {
    const std::size_t count = grid.is_periodic[axis] ? shifts.size() : 0;
    for (std::size_t index = 0; index < 2 * count; ++index) {
      Point shift = shifts[index / 2];
      shift[axis] = index % 2 == 0 ? grid.shape[axis] : -grid.shape[axis];
      shifts.push_back(shift);
    }
  }
  return shifts;
}

// The communicator sends doubles, each of which carries the bytes of two floats.
std::int64_t count_message_doubles(const Box& box, std::int64_t plane_count) {
  return (count_nodes(box.get_shape()) * plane_count + 1) / 2;
}

// Calls visit(value, its bytes in `buffer`) for each value of `box`.
template <class Array, class Visitor>
void for_each_packed_value(Array& array, const Box& box, double* buffer, const Visitor& visit) {
  auto* bytes = reinterpret_cast<std::byte*>(buffer);
  const std::int64_t length = box.get_line_length();
  const std::int64_t plane_count = array.get_plane_count();
  const std::int64_t stride = array.get_plane_stride();
  box.for_each_line([&](const Point& first_node) {
    auto* values = array.get_values(first_node);
    for (std::int64_t plane = 0; plane < plane_count; ++plane, values += stride) {
      for (std::int64_t x = 0; x < length; ++x) visit(values[x], bytes + x * sizeof(float));
      bytes += length * sizeof(float);
    }
  });
}

}  // namespace

BoxExchange::BoxExchange(const Grid& grid, const std::vector<Box>& sources,
                         const std::vector<Box>& destinations)
    : is_active_(true), communicator_(grid.communicator) {
  const int local_rank = communicator_.get_rank();
  const std::vector<Point> shifts = list_periodic_shifts(grid);
  for (int rank = 0; rank < communicator_.get_rank_count(); ++rank) {
    for (const Point& shift : shifts) {
      const Box sent =
          intersect_boxes(sources[local_rank], translate_box(destinations[rank], shift, -1));
      const Box received =
          intersect_boxes(translate_box(sources[rank], shift, 1), destinations[local_rank]);
      if (count_nodes(sent.get_shape()) > 0) sends_.emplace_back(rank, sent);
      if (count_nodes(received.get_shape()) > 0) receives_.emplace_back(rank, received);
    }
  }
}

BoxExchange BoxExchange::make_halo_exchange(const Grid& grid, const AxisSet& axes) {
  AxisSet exchanged_axes{};
  for (int axis = 0; axis < 3; ++axis)
    exchanged_axes[axis] = axes[axis] && grid.has_ghosts[axis] && grid.has_neighbours(axis);
  if (exchanged_axes == AxisSet{}) return {};
  std::vector<Box> destinations;
  destinations.reserve(grid.boxes.size());
  for (const Box& box : grid.boxes) destinations.push_back(box.add_ghosts(exchanged_axes));
  BoxExchange exchange(grid, grid.boxes, destinations);
  // A rank's first message to itself is its whole box, which is already in place.
  if (count_nodes(grid.get_local_box().get_shape()) > 0) {
    for (std::vector<Message>* messages : {&exchange.sends_, &exchange.receives_})
      messages->erase(std::ranges::find(*messages, grid.communicator.get_rank(), &Message::rank));
  }
  return exchange;
}

std::vector<std::int64_t> BoxExchange::count_doubles(const std::vector<Message>& messages,
                                                     std::int64_t plane_count) const {
  std::vector<std::int64_t> counts(communicator_.get_rank_count());
  for (const auto& [rank, box] : messages) counts[rank] += count_message_doubles(box, plane_count);
  return counts;
}

void BoxExchange::transfer_values(const GridArray& source, GridArray& destination, bool adds) {
  if (!is_active_) return;
  const std::int64_t plane_count = source.get_plane_count();
  const std::vector<std::int64_t> send_counts = count_doubles(sends_, plane_count);
  send_buffer_.resize(std::reduce(send_counts.begin(), send_counts.end()));
  double* message = send_buffer_.data();
  for (const auto& [rank, box] : sends_) {
    for_each_packed_value(source, box, message, [](const float& value, std::byte* bytes) {
      std::memcpy(bytes, &value, sizeof value);
    });
    message += count_message_doubles(box, plane_count);
  }
  message = send_buffer_.data();
  if (communicator_.get_rank_count() > 1) {
    const std::vector<std::int64_t> receive_counts = count_doubles(receives_, plane_count);
    receive_buffer_.resize(std::reduce(receive_counts.begin(), receive_counts.end()));
    communicator_.exchange_values(send_buffer_, send_counts, receive_buffer_, receive_counts);
    message = receive_buffer_.data();
  }
  for (const auto& [rank, box] : receives_) {
    for_each_packed_value(destination, box, message, [adds](float& value, const std::byte* bytes) {
      float received = 0;
      std::memcpy(&received, bytes, sizeof received);
      value = adds ? value + received : received;
    });
    message += count_message_doubles(box, plane_count);
  }
}

}  // namespace solver_advisor::multigrid
