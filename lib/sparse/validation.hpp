#pragma once

#include "sparse/compressed_storage.hpp"

namespace solver_advisor::sparse {

struct ValidationResult {
  // Whether the indices of every line are strictly increasing.
  bool is_canonical = false;
  MagnitudeRange magnitudes;
};

// Throws unless `lines` is a valid matrix of `shape`. Its values must be finite, or be empty for a
// pattern.
template <class Index>
[[nodiscard]] ValidationResult validate_arrays(const Shape& shape,
                                               const CompressedView<Index>& lines);

// The maximum is not finite if any value is not.
[[nodiscard]] MagnitudeRange compute_magnitude_range(std::span<const double> values);

}  // namespace solver_advisor::sparse
