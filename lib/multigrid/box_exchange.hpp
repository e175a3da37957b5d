#pragma once

#include <cstdint>
#include <vector>

#include "multigrid/grid.hpp"

namespace solver_advisor::multigrid {

// Copies the nodes of each rank's source box to the ranks whose destination box contains them.
class BoxExchange {
 public:
  // The default exchange does nothing.
  BoxExchange() = default;
  // `sources` and `destinations` have one box for each rank of `grid`. A destination may extend
  // beyond the grid, where it gets the periodic images.
  BoxExchange(const Grid& grid, const std::vector<Box>& sources,
              const std::vector<Box>& destinations);
  // Returns an exchange that fills the ghost nodes along `axes`, including their corners.
  [[nodiscard]] static BoxExchange make_halo_exchange(const Grid& grid, const AxisSet& axes);

  // These three are collective.
  void copy_values(const GridArray& source, GridArray& destination) {
    transfer_values(source, destination, false);
  }
  void update_ghosts(GridArray& array) { transfer_values(array, array, false); }
  void add_ghosts_to_owners(GridArray& array) { transfer_values(array, array, true); }

 private:
  struct Message {
    int rank;
    Box box;
  };

  void transfer_values(const GridArray& source, GridArray& destination, bool adds);
  // Returns the number of doubles that hold the messages of each rank.
  [[nodiscard]] std::vector<std::int64_t> count_doubles(const std::vector<Message>& messages,
                                                        std::int64_t plane_count) const;

  bool is_active_ = false;
  base::Communicator communicator_;
  // Both ranks of a pair list its messages in the same order.
  std::vector<Message> sends_;
  std::vector<Message> receives_;
  std::vector<double> send_buffer_;
  std::vector<double> receive_buffer_;
};

}  // namespace solver_advisor::multigrid
