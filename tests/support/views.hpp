#pragma once

#include <solver_advisor/solver_advisor.hpp>

#include "support/support.hpp"

namespace solver_advisor::test {

// Wraps the arrays of `matrix` in the public C++ API's Matrix, as an application would.
inline Matrix make_view(const sparse::Matrix& matrix) {
  const auto& rows = matrix.get_csr_view();
  return {rows.get_line_count(),   matrix.get_shape().column_count,
          std::ssize(rows.values), rows.offsets.data(),
          rows.indices.data(),     rows.values.data()};
}

}  // namespace solver_advisor::test
