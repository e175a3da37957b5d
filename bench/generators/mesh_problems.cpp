#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>

#include "application_problems.hpp"
#include "graphs.hpp"
#include "matrix_assembler.hpp"

namespace solver_advisor::bench {
namespace {

using base::Random;
using Eigen::MatrixXd;
using Eigen::Vector3d;

Graph generate_mesh(int node_count, double max_radius, Random& random,
                    double probability_3d = 0.4) {
  const int dimension_count = random.draw_bernoulli(probability_3d) ? 3 : 2;
  const double radius = random.draw_uniform(1, max_radius);
  return make_geometric_graph(node_count, dimension_count, radius, Random(random.draw_bits()));
}

Vector3d compute_edge_vector(const Graph& graph, const Edge& edge) {
  return graph.points[edge.to] - graph.points[edge.from];
}

bool is_boundary_node(const Graph& graph, int node) { return graph.points[node][1] < 0.5; }

// Projects a through-flow with vortices onto `edge`.
double compute_edge_velocity(const Graph& graph, const Edge& edge) {
  const Vector3d phase = (graph.points[edge.from] + graph.points[edge.to]) / 12;
  return Vector3d(std::sin(phase[1]), 0.3 + std::cos(phase[0]), std::cos(phase[1]) / 2)
      .dot(compute_edge_vector(graph, edge));
}

// Returns the stiffness matrix of a slender beam whose two nodes translate and rotate.
MatrixXd compute_beam_stiffness(const Vector3d& edge_vector, double bending_stiffness) {
  const Vector3d axis = edge_vector.normalized();
  Eigen::Matrix3d moment_arm;
  for (int column = 0; column < 3; ++column)
    moment_arm.col(column) = edge_vector.cross(Vector3d::Unit(column)) / 2;
  const Eigen::Matrix3d identity = Eigen::Matrix3d::Identity();
  MatrixXd strains(6, 12);
  strains << -identity, moment_arm, identity, moment_arm, 0 * identity, -identity, 0 * identity,
      identity;
  MatrixXd moduli = bending_stiffness * MatrixXd::Identity(6, 6);
  moduli.topLeftCorner(3, 3) += axis * axis.transpose();
  const MatrixXd stiffness = strains.transpose() * moduli * strains;
  return (stiffness + stiffness.transpose()) / 2;
}

// Models frames, shells and trusses in a static, transient or shifted modal analysis.
Operator generate_structure(int node_count, Random& random) {
  const int block_size = random.draw_bernoulli(0.6) ? 6 : 3;
  const double bending_stiffness = random.draw_log_uniform(1e-4, 0.1);
  const double contrast = random.draw_log_uniform(1, 300);
  const double inertia = random.draw_element({0, 0, 0, 1, -1}) * random.draw_log_uniform(1e-4, 0.1);
  const Graph graph = generate_mesh(node_count / block_size, 1.9, random);
  MatrixAssembler stiffness(graph.node_count, block_size);
  for (const Edge& edge : graph.edges) {
    const MatrixXd element =
        random.draw_log_uniform(1, contrast) *
        compute_beam_stiffness(compute_edge_vector(graph, edge), bending_stiffness);
    for (const int row : {0, 6}) {
      for (const int column : {0, 6}) {
        stiffness.add_block(row == 0 ? edge.from : edge.to, column == 0 ? edge.from : edge.to,
                            element.block(row, column, block_size, block_size));
      }
    }
  }
  for (int node = 0; node < graph.node_count; ++node) {
    const double diagonal_stiffness = is_boundary_node(graph, node) ? contrast : inertia;
    stiffness.add_block(node, node,
                        diagonal_stiffness * MatrixXd::Identity(block_size, block_size));
  }
  return stiffness.assemble_matrix();
}

// Discretises convection-diffusion by finite volumes, blending central and upwind fluxes.
Operator generate_transport(int node_count, Random& random) {
  const double peclet = random.draw_bernoulli(0.3) ? 0 : random.draw_log_uniform(0.05, 100);
  const double upwinding = random.draw_bernoulli(0.5) ? 1 : random.draw_uniform();
  const double anisotropy = random.draw_bernoulli(0.6) ? 1 : random.draw_log_uniform(1, 1e3);
  const double inertia = random.draw_bernoulli(0.5) ? 0 : random.draw_log_uniform(1e-3, 3);
  const Graph graph = generate_mesh(node_count, 2.3, random);
  MatrixAssembler assembler(graph.node_count);
  for (const Edge& edge : graph.edges) {
    const Vector3d edge_vector = compute_edge_vector(graph, edge);
    const double flux = peclet * compute_edge_velocity(graph, edge) / 2;
    const double diffusivity =
        upwinding * std::abs(flux) +
        std::pow(anisotropy, std::abs(edge_vector.normalized()[1]) - 1) / edge_vector.squaredNorm();
    for (const auto& [cell, inflow] : {std::pair(edge.to, flux), std::pair(edge.from, -flux)}) {
      assembler.add_entry(cell, cell, diffusivity + inflow);
      assembler.add_entry(cell, edge.from + edge.to - cell, -diffusivity - inflow);
    }
  }
  for (int node = 0; node < graph.node_count; ++node)
    assembler.add_entry(node, node, inertia + (is_boundary_node(graph, node) ? 1 + peclet : 0));
  return assembler.assemble_matrix();
}

// Adds the velocity and pressure fluxes across `edge`. `diffusion` has one coefficient per unknown.
void add_fluid_edge(const Graph& graph, const Edge& edge, double velocity,
                    const Eigen::VectorXd& diffusion, const MatrixXd& variable_transform,
                    MatrixAssembler& assembler) {
  const Eigen::Index block_size = diffusion.size();
  MatrixXd flux =
      velocity * compute_edge_velocity(graph, edge) * MatrixXd::Identity(block_size, block_size);
  const Eigen::Index velocity_count = std::min<Eigen::Index>(3, block_size - 1);
  flux.col(block_size - 1).head(velocity_count) =
      compute_edge_vector(graph, edge).tail(velocity_count);
  flux.row(block_size - 1).head(velocity_count) =
      compute_edge_vector(graph, edge).tail(velocity_count);
  flux(block_size - 1, block_size - 1) = 0;
  const MatrixXd damping = diffusion.asDiagonal();
  assembler.add_block(edge.from, edge.from, damping * variable_transform);
  assembler.add_block(edge.to, edge.to, damping * variable_transform);
  assembler.add_block(edge.from, edge.to, (flux / 2 - damping) * variable_transform);
  assembler.add_block(edge.to, edge.from, (-flux / 2 - damping) * variable_transform);
}

// Models one implicit time step of an upwind scheme.
Operator generate_compressible_flow(int node_count, Random& random) {
  const int block_size = random.draw_integer(4, 7);
  const double courant = random.draw_log_uniform(1, 1e4);
  const double mach = random.draw_log_uniform(0.05, 2);
  const double dissipation = random.draw_uniform(0.1, 0.6) * (1 + mach);
  const MatrixXd variable_transform =
      MatrixXd::Identity(block_size, block_size) + 0.4 * make_random_block(block_size, 0.8, random);
  const Graph graph = generate_mesh(node_count / block_size, 1.6, random);
  MatrixAssembler assembler(graph.node_count, block_size);
  for (const Edge& edge : graph.edges)
    add_fluid_edge(graph, edge, mach, Eigen::VectorXd::Constant(block_size, dissipation),
                   variable_transform, assembler);
  for (int node = 0; node < graph.node_count; ++node)
    assembler.add_block(node, node,
                        (is_boundary_node(graph, node) ? 2 : 1 / courant) * variable_transform);
  return assembler.assemble_matrix();
}

// Linearises the Navier-Stokes equations with equal-order elements and weak pressure stabilisation.
Operator generate_incompressible_flow(int node_count, Random& random) {
  const int block_size = random.draw_integer(3, 5);
  const double reynolds = random.draw_log_uniform(0.1, 50);
  Eigen::VectorXd diffusion = Eigen::VectorXd::Constant(block_size, 1 / reynolds);
  diffusion[block_size - 1] = random.draw_log_uniform(1e-6, 0.1);
  const double buoyancy = random.draw_bernoulli(0.5) ? 0 : random.draw_log_uniform(0.01, 1);
  MatrixXd reaction = buoyancy * make_random_block(block_size, 0.5, random);
  reaction.row(block_size - 1).setZero();
  const Graph graph = generate_mesh(node_count / block_size, 2.3, random, 0.25);
  const MatrixXd identity = MatrixXd::Identity(block_size, block_size);
  MatrixAssembler assembler(graph.node_count, block_size);
  for (const Edge& edge : graph.edges)
    add_fluid_edge(graph, edge, 1, diffusion, identity, assembler);
  for (int node = 0; node < graph.node_count; ++node)
    assembler.add_block(node, node, is_boundary_node(graph, node) ? identity : reaction);
  return assembler.assemble_matrix();
}

// Couples pressure and saturations in a layered porous medium with wells.
Operator generate_reservoir(int node_count, Random& random) {
  const int phase_count = random.draw_integer(1, 3);
  const double contrast = random.draw_log_uniform(3, 1e4);
  const double vertical_anisotropy = random.draw_log_uniform(1, 300);
  const double storage = random.draw_log_uniform(1e-6, 0.1);
  const double mobility = random.draw_log_uniform(0.01, 2);
  const Graph graph = generate_mesh(node_count / phase_count, 1.05, random, 0.8);
  MatrixAssembler assembler(graph.node_count * phase_count);
  for (const Edge& edge : graph.edges) {
    const auto layer = static_cast<std::uint64_t>(std::lround(graph.points[edge.from][1] + 1));
    const double permeability =
        Random(layer).draw_log_uniform(1 / contrast, 1) * random.draw_uniform(0.3, 1) *
        (std::abs(compute_edge_vector(graph, edge)[2]) > 0.7 ? vertical_anisotropy : 1);
    const double velocity = compute_edge_velocity(graph, edge);
    const int upstream = phase_count * (velocity > 0 ? edge.from : edge.to);
    const int downstream = phase_count * (edge.from + edge.to) - upstream;
    for (int phase = 0; phase < phase_count; ++phase) {
      const double transmissibility =
          permeability * (phase_count == 1 ? 1 : random.draw_uniform(0.1, 1));
      const double advective_flux = mobility * permeability * std::abs(velocity);
      for (const auto& [cell, sign] : {std::pair(upstream, 1), std::pair(downstream, -1)}) {
        assembler.add_entry(cell + phase, upstream, sign * transmissibility);
        assembler.add_entry(cell + phase, downstream, -sign * transmissibility);
        if (phase > 0) assembler.add_entry(cell + phase, upstream + phase, sign * advective_flux);
      }
    }
  }
  for (int cell = 0; cell < graph.node_count * phase_count; cell += phase_count) {
    assembler.add_entry(cell, cell, cell % 499 == 0 ? 1 : storage);
    for (int phase = 1; phase < phase_count; ++phase) {
      assembler.add_entry(cell + phase, cell + phase, 1);
      assembler.add_entry(cell, cell + phase, -1);
    }
  }
  return assembler.assemble_matrix();
}

// Discretises drift-diffusion with Scharfetter-Gummel fluxes. If `block_size` exceeds 1, the
// carriers are coupled to the potential.
Operator generate_semiconductor_device(int node_count, Random& random) {
  const int block_size = random.draw_element({1, 2, 3});
  const double bias = random.draw_log_uniform(0.5, 8);
  const double screening = random.draw_log_uniform(1e-3, 10);
  const double max_scale = random.draw_bernoulli(0.5) ? 1 : random.draw_log_uniform(1, 100);
  const Graph graph = generate_mesh(node_count / block_size, 1.4, random);
  const auto compute_potential = [&](int node) {
    return bias * std::sin(graph.points[node][1] / 5) * std::cos(graph.points[node][0] / 7);
  };
  MatrixAssembler jacobian(graph.node_count * block_size);
  for (const auto [from, to] : graph.edges) {
    for (int carrier = block_size == 1 ? 0 : 1; carrier < block_size; ++carrier) {
      const double charge = carrier == 2 ? -1 : 1;
      const double potential_drop =
          charge * (compute_potential(to) - compute_potential(from)) + 1e-9;
      jacobian.add_flow(from * block_size + carrier, to * block_size + carrier,
                        potential_drop / std::expm1(potential_drop));
      jacobian.add_flow(to * block_size + carrier, from * block_size + carrier,
                        -potential_drop / std::expm1(-potential_drop));
      if (block_size == 1) continue;
      const double density = std::exp(-0.5 * charge * compute_potential(from));
      for (const auto& [node, neighbour] : {std::pair(from, to), std::pair(to, from)}) {
        jacobian.add_entry(node * block_size + carrier, node * block_size, density);
        jacobian.add_entry(node * block_size + carrier, neighbour * block_size, -density);
      }
    }
    if (block_size > 1) jacobian.add_conductor(from * block_size, to * block_size, 1);
  }
  for (int row = 0; row < graph.node_count * block_size; ++row) {
    jacobian.add_entry(row, row, is_boundary_node(graph, row / block_size) ? 1 : 1e-4);
    if (row % block_size > 0) jacobian.add_entry(row - row % block_size, row, -screening);
  }
  return apply_random_scaling(jacobian.assemble_matrix(), max_scale, random);
}

// Adds a random potential, and a shift below or inside the spectrum.
Operator generate_hamiltonian(int node_count, Random& random) {
  const double disorder = random.draw_log_uniform(0.01, 5);
  const double energy = random.draw_bernoulli(0.4) ? -random.draw_log_uniform(1e-3, 1)
                                                   : random.draw_log_uniform(0.03, 4);
  const Graph graph = generate_mesh(node_count, 2.6, random, 0.6);
  MatrixAssembler hamiltonian(graph.node_count);
  for (const Edge& edge : graph.edges) {
    const double distance = std::max(1.0, compute_edge_vector(graph, edge).norm());
    hamiltonian.add_conductor(edge.from, edge.to,
                              (distance > 1.8 ? -1 : 1) / std::pow(distance, 6));
  }
  for (int node = 0; node < graph.node_count; ++node)
    hamiltonian.add_entry(node, node, disorder * random.draw_uniform() - energy);
  return hamiltonian.assemble_matrix();
}

// Returns the Gram matrix of Wendland's kernel, which models mass and covariance matrices over a
// wide range of condition numbers.
Operator generate_kernel_matrix(int node_count, Random& random) {
  const double support_radius = random.draw_uniform(1.3, 2.9);
  const double nugget = random.draw_log_uniform(1e-6, 0.3);
  const double grading = random.draw_bernoulli(0.5) ? 1 : random.draw_log_uniform(1, 100);
  const int dimension_count = random.draw_integer(2, 3);
  const Graph graph =
      make_geometric_graph(node_count, dimension_count, support_radius, Random(random.draw_bits()));
  MatrixAssembler gram(graph.node_count);
  for (const Edge& edge : graph.edges) {
    const double distance = std::min(1.0, compute_edge_vector(graph, edge).norm() / support_radius);
    const double value = std::pow(1 - distance, 4) * (4 * distance + 1);
    gram.add_entry(edge.from, edge.to, value);
    gram.add_entry(edge.to, edge.from, value);
  }
  gram.add_to_diagonal(1 + nugget);
  const Operator scaling = make_diagonal(
      graph.node_count, [&](Eigen::Index) { return random.draw_log_uniform(1, grading); });
  return Operator(scaling * gram.assemble_matrix()) * scaling;
}

}  // namespace

std::map<std::string, MatrixGenerator> get_mesh_generators() {
  return {{"structure", generate_structure},   {"transport", generate_transport},
          {"gas", generate_compressible_flow}, {"liquid", generate_incompressible_flow},
          {"reservoir", generate_reservoir},   {"device", generate_semiconductor_device},
          {"quantum", generate_hamiltonian},   {"kernel", generate_kernel_matrix}};
}

}  // namespace solver_advisor::bench
