#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "dataset/dataset.hpp"

namespace solver_advisor::train {

// The systems that one solver has captured in one run. Any other system is a sequence by itself.
struct Sequence {
  // These are indices into the list of systems.
  std::vector<std::size_t> system_indices;
  // This is the highest solve number among the captures.
  double solve_count = 1;
  bool has_changing_values = false;
  bool has_changing_pattern = false;

  // Returns the total time of the selected candidates, divided by that of the best candidate for
  // each system. Each solve is charged a numeric setup if the values change, and its share of the
  // rest. `candidate_indices` has one element for each of `systems`.
  [[nodiscard]] double compute_slowdown(const dataset::SystemPointers& systems,
                                        std::span<const std::size_t> candidate_indices) const;
};

// Groups the systems by the run in their file names, which Capture::save_system() writes.
[[nodiscard]] std::vector<Sequence> find_sequences(const dataset::SystemPointers& systems);

}  // namespace solver_advisor::train
