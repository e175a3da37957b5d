#include "features/graph.hpp"

namespace solver_advisor::features {

AnyGraph make_graph(const sparse::Matrix& matrix, const Features& features) {
  const bool has_symmetric_pattern = matrix.get_shape().storage == sparse::Storage::full &&
                                     features[Feature::pattern_symmetry] == 1;
  return matrix.visit_view(
      [&](const auto& lines) { return AnyGraph(Graph(lines, has_symmetric_pattern)); });
}

}  // namespace solver_advisor::features
