#pragma once

#include <map>
#include <string>

#include "base/random.hpp"
#include "grid_operators.hpp"

// These generators model applications whose matrices do not come from a structured grid.
namespace solver_advisor::bench {

// A generator draws its parameters before any value that depends on `node_count`, so that one seed
// gives the same problem at every size.
using MatrixGenerator = Operator (*)(int node_count, base::Random& random);

// Returns the generators of circuits, power grids, flowsheets, Markov chains, input-output models,
// graph Laplacians and optimisation problems, keyed by family name.
[[nodiscard]] std::map<std::string, MatrixGenerator> get_network_generators();
// Returns the generators of structural, fluid, reservoir, semiconductor and quantum problems on
// unstructured meshes, keyed by family name.
[[nodiscard]] std::map<std::string, MatrixGenerator> get_mesh_generators();

}  // namespace solver_advisor::bench
