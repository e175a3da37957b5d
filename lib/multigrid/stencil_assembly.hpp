#pragma once

#include "multigrid/row_layout.hpp"
#include "multigrid/stencil_matrix.hpp"

namespace solver_advisor::multigrid {

// Returns `scale` times `matrix`, which must have full CSR storage. An entry that couples nodes
// which are not adjacent is added to the adjacent node in its direction. Collective.
[[nodiscard]] StencilMatrix assemble_stencil_matrix(const sparse::Matrix& matrix,
                                                    const sparse::DistributedPart* part,
                                                    RowLayout& layout, double scale);

}  // namespace solver_advisor::multigrid
