#pragma once

#include "base/random.hpp"
#include "spmv/pattern.hpp"

// Each function generates a random member of one family of sparsity patterns, with approximately
// `entry_count` entries.
namespace solver_advisor::spmv::families {

// These families are based on 2D and 3D grids, some of which have holes.
[[nodiscard]] Pattern generate_stencil(double entry_count, base::Random& random);
[[nodiscard]] Pattern generate_lagrange_elements(double entry_count, base::Random& random);
[[nodiscard]] Pattern generate_simplices(double entry_count, base::Random& random);
[[nodiscard]] Pattern generate_particles(double entry_count, base::Random& random);
[[nodiscard]] Pattern generate_saddle_point(double entry_count, base::Random& random);
// Returns a rectangular interpolation or restriction operator.
[[nodiscard]] Pattern generate_grid_transfer(double entry_count, base::Random& random);

// These families have no underlying geometry.
[[nodiscard]] Pattern generate_bands(double entry_count, base::Random& random);
[[nodiscard]] Pattern generate_blocks(double entry_count, base::Random& random);
[[nodiscard]] Pattern generate_power_law(double entry_count, base::Random& random);
[[nodiscard]] Pattern generate_circuit(double entry_count, base::Random& random);
// The result may be rectangular, and may have empty rows.
[[nodiscard]] Pattern generate_scattered(double entry_count, base::Random& random);

}  // namespace solver_advisor::spmv::families
