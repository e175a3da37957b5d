#include <algorithm>
#include <cmath>
#include <numeric>

#include "application_problems.hpp"
#include "graphs.hpp"
#include "matrix_assembler.hpp"

namespace solver_advisor::bench {
namespace {

using base::Random;
using Eigen::MatrixXd;

// Applications may order equations independently of unknowns, which leaves zeros on the diagonal.
Operator permute_rows_locally(const Operator& matrix, int max_distance, Random& random) {
  Eigen::PermutationMatrix<Eigen::Dynamic> permutation(matrix.rows());
  permutation.setIdentity();
  for (int row = 1; row < matrix.rows(); ++row) {
    permutation.applyTranspositionOnTheRight(
        row, row - random.draw_integer(0, std::min(max_distance, row)));
  }
  return permutation * matrix;
}

// Applies modified nodal analysis to resistors, transistors, supply rails and voltage sources.
Operator generate_circuit(int node_count, Random& random) {
  const double transistors_per_node =
      random.draw_bernoulli(0.3) ? 0 : random.draw_uniform(0.2, 1.5);
  const double max_conductance = random.draw_log_uniform(3, 1e3);
  const double ground_conductance = random.draw_log_uniform(1e-5, 1);
  const int rail_count = random.draw_integer(0, 4);
  const double source_fraction =
      random.draw_bernoulli(0.3) ? 0 : random.draw_log_uniform(1e-3, 0.1);
  const double extra_edges_per_node = random.draw_uniform(0.05, 1);
  const double max_distance = random.draw_log_uniform(5, 300);
  const int source_count = static_cast<int>(std::ceil(source_fraction * node_count));
  MatrixAssembler assembler(node_count + source_count);
  const auto draw_conductance = [&] {
    return random.draw_log_uniform(1 / max_conductance, max_conductance);
  };
  const Graph graph =
      make_meshed_tree(node_count, extra_edges_per_node, max_distance, Random(random.draw_bits()));
  for (const auto [from, to] : graph.edges) {
    assembler.add_conductor(from, to, draw_conductance());
    if (!random.draw_bernoulli(transistors_per_node / (1 + extra_edges_per_node))) continue;
    const int gate = std::max(0, from - static_cast<int>(random.draw_log_uniform(1, max_distance)));
    const double gain = draw_conductance();
    assembler.add_entry(from, gate, gain);
    assembler.add_entry(to, gate, -gain);
    assembler.add_flow(to, from, gain);
  }
  for (int node = 0; node < node_count; ++node) {
    assembler.add_entry(node, node, ground_conductance);
    if (rail_count > 0 && random.draw_bernoulli(0.3))
      assembler.add_conductor(node, random.draw_integer(0, rail_count - 1), draw_conductance());
  }
  for (int source = 0; source < source_count; ++source) {
    const int node = source * (node_count / source_count);
    assembler.add_entry(node, node_count + source, 1);
    assembler.add_entry(node_count + source, node, 1);
  }
  return assembler.assemble_matrix();
}

// Returns the DC power-flow matrix, or the Newton Jacobian in angles and voltages.
Operator generate_power_grid(int node_count, Random& random) {
  const int block_size = random.draw_bernoulli(0.35) ? 1 : 2;
  const double loss_ratio = random.draw_log_uniform(0.05, 1);
  const double extra_edges_per_node = random.draw_uniform(0.1, 0.7);
  const double max_distance = random.draw_log_uniform(10, 3000);
  const double grounding_probability = random.draw_log_uniform(1e-3, 0.2);
  MatrixAssembler jacobian(node_count, block_size);
  const Graph graph =
      make_meshed_tree(node_count, extra_edges_per_node, max_distance, Random(random.draw_bits()));
  for (const auto [from, to] : graph.edges) {
    const double admittance = random.draw_log_uniform(1, 300);
    const double angle = random.draw_uniform(-0.1, 0.1);
    for (const int sign : {1, -1}) {
      const double cross_coupling = loss_ratio + sign * angle;
      const MatrixXd line_admittance =
          admittance * Eigen::Matrix2d{{1, cross_coupling}, {-cross_coupling, 1}}.topLeftCorner(
                           block_size, block_size);
      const int bus = sign > 0 ? from : to;
      jacobian.add_block(bus, bus, line_admittance);
      jacobian.add_block(bus, from + to - bus, -line_admittance);
    }
  }
  for (int bus = 0; bus < node_count; ++bus) {
    if (bus == 0 || random.draw_bernoulli(grounding_probability))
      jacobian.add_block(bus, bus, 50 * MatrixXd::Identity(block_size, block_size));
  }
  return jacobian.assemble_matrix();
}

// Models a chain of process units with recycle streams.
Operator generate_flowsheet(int node_count, Random& random) {
  const auto block_size = static_cast<int>(random.draw_log_uniform(4, 40));
  const double density = std::min(1.0, random.draw_uniform(1.5, 5) / block_size);
  const double countercurrent_probability = random.draw_uniform();
  const double recycle_probability = random.draw_log_uniform(0.003, 0.2);
  const double max_scale = random.draw_log_uniform(1, 300);
  const bool has_permuted_rows = random.draw_bernoulli(0.75);
  const int stage_count = 2 + node_count / block_size;
  MatrixAssembler assembler(stage_count, block_size);
  for (int stage = 0; stage < stage_count; ++stage) {
    assembler.add_block(stage, stage,
                        make_random_block(block_size, density, random) +
                            2 * MatrixXd::Identity(block_size, block_size));
    const auto add_stream = [&](int source) {
      if (source >= 0 && source < stage_count)
        assembler.add_block(stage, source, make_random_block(block_size, density / 2, random));
    };
    add_stream(stage - 1);
    if (random.draw_bernoulli(countercurrent_probability)) add_stream(stage + 1);
    if (random.draw_bernoulli(recycle_probability))
      add_stream(stage + static_cast<int>(random.draw_log_uniform(2, 200)));
  }
  const Operator matrix = apply_random_scaling(assembler.assemble_matrix(), max_scale, random);
  return has_permuted_rows ? permute_rows_locally(matrix, 2 * block_size, random) : matrix;
}

// Returns the system for the discounted occupation times of a Markov chain.
Operator generate_tandem_queues(int node_count, Random& random) {
  const int queue_count = random.draw_integer(2, 6);
  const double discount = random.draw_log_uniform(1e-4, 2);
  std::vector<double> rates(queue_count + 1);
  for (double& rate : rates) rate = random.draw_log_uniform(0.3, 3);
  const int states_per_queue =
      std::max(2, static_cast<int>(std::lround(std::pow(node_count, 1.0 / queue_count))));
  const auto state_count = static_cast<int>(std::lround(std::pow(states_per_queue, queue_count)));
  MatrixAssembler generator(state_count);
  for (int state = 0; state < state_count; ++state) {
    if (state % states_per_queue + 1 < states_per_queue)
      generator.add_flow(state, state + 1, rates.back());
    for (int queue = 0, stride = 1; queue < queue_count; ++queue, stride *= states_per_queue) {
      const int next_stride = queue + 1 < queue_count ? stride * states_per_queue : 0;
      const bool is_blocked =
          next_stride > 0 && state / next_stride % states_per_queue + 1 == states_per_queue;
      if (state / stride % states_per_queue > 0 && !is_blocked)
        generator.add_flow(state, state - stride + next_stride, rates[queue]);
    }
  }
  generator.add_to_diagonal(discount);
  return generator.assemble_matrix();
}

// In Leontief's model most goods depend only on earlier ones, so the matrix is nearly triangular.
Operator generate_input_output_model(int node_count, Random& random) {
  const int input_count = random.draw_integer(1, 8);
  const double feedback_probability =
      random.draw_bernoulli(0.3) ? 0 : random.draw_log_uniform(0.003, 0.4);
  const double intensity = random.draw_uniform(0.5, 1.6);
  const bool is_sorted = random.draw_bernoulli(0.5);
  const Graph graph =
      random.draw_bernoulli(0.5)
          ? make_scale_free_graph(node_count, input_count, Random(random.draw_bits()))
          : make_meshed_tree(node_count, input_count / 2.0, 500, Random(random.draw_bits()));
  std::vector<int> permutation(node_count);
  std::ranges::iota(permutation, 0);
  if (!is_sorted) random.shuffle_elements(permutation);
  MatrixAssembler assembler(node_count);
  assembler.add_to_diagonal(1);
  for (auto [consumer, supplier] : graph.edges) {
    if (random.draw_bernoulli(feedback_probability)) std::swap(consumer, supplier);
    assembler.add_entry(permutation[supplier], permutation[consumer],
                        -intensity * random.draw_uniform() / input_count);
  }
  return assembler.assemble_matrix();
}

// Returns a shifted Laplacian, as used in ranking, clustering and label propagation.
Operator generate_graph_laplacian(int node_count, Random& random) {
  const int max_edges_per_node = random.draw_integer(2, 12);
  const double shift = random.draw_log_uniform(1e-4, 1);
  const double weight_ratio = random.draw_bernoulli(0.5) ? 1 : random.draw_log_uniform(2, 1e3);
  const double directed_probability = random.draw_bernoulli(0.6) ? 0 : random.draw_uniform();
  const double max_distance = random.draw_log_uniform(20, 1e5);
  const Graph graph =
      random.draw_bernoulli(0.5)
          ? make_scale_free_graph(node_count, max_edges_per_node, Random(random.draw_bits()))
          : make_meshed_tree(node_count, max_edges_per_node / 2.0, max_distance,
                             Random(random.draw_bits()));
  MatrixAssembler laplacian(node_count);
  for (const auto [from, to] : graph.edges) {
    const double weight = random.draw_log_uniform(1 / weight_ratio, 1);
    laplacian.add_flow(from, to, weight);
    if (!random.draw_bernoulli(directed_probability)) laplacian.add_flow(to, from, weight);
  }
  laplacian.add_to_diagonal(shift);
  return laplacian.assemble_matrix();
}

// Models an interior-point iteration or a least-squares fit.
Operator generate_normal_equations(int node_count, Random& random) {
  const int max_column_length = random.draw_integer(2, 6);
  const double max_distance = random.draw_log_uniform(5, 2000);
  const double max_barrier_weight = random.draw_log_uniform(1, 1e4);
  const double ridge = random.draw_log_uniform(1e-6, 1);
  const double columns_per_row = random.draw_uniform(1.2, 3);
  MatrixAssembler assembler(node_count);
  for (int column = 0; column < columns_per_row * node_count; ++column) {
    std::vector<std::pair<int, double>> entries{{column % node_count, 1}};
    for (int remaining_count = random.draw_integer(1, max_column_length); remaining_count > 1;
         --remaining_count) {
      entries.emplace_back(
          (column + static_cast<int>(random.draw_log_uniform(1, max_distance))) % node_count,
          random.draw_uniform(-1, 1));
    }
    const double weight = random.draw_log_uniform(1 / max_barrier_weight, max_barrier_weight);
    for (const auto& [row, value] : entries) {
      for (const auto& [other_row, other_value] : entries)
        assembler.add_entry(row, other_row, weight * (value * other_value));
    }
  }
  assembler.add_to_diagonal(ridge);
  return assembler.assemble_matrix();
}

// Returns the KKT matrix. A free final time couples to every time step.
Operator generate_trajectory_optimisation(int node_count, Random& random) {
  const int block_size = random.draw_integer(2, 10);
  const double density = random.draw_uniform(0.2, 0.8);
  const double max_barrier_weight = random.draw_log_uniform(1, 1e4);
  const double regularisation =
      random.draw_bernoulli(0.6) ? 0 : random.draw_log_uniform(1e-8, 1e-2);
  const bool has_free_final_time = random.draw_bernoulli(0.5);
  const MatrixXd dynamics = make_random_block(block_size, density, random);
  const int step_count = 2 + node_count / (2 * block_size);
  const MatrixXd identity = MatrixXd::Identity(block_size, block_size);
  MatrixAssembler constraints(step_count, block_size);
  for (int step = 0; step < step_count; ++step) {
    constraints.add_block(step, step, identity);
    if (step > 0)
      constraints.add_block(step, step - 1,
                            -0.9 * identity - random.draw_uniform(0, 0.1) * dynamics);
    if (has_free_final_time && step > 0) constraints.add_entry(step * block_size, 0, 0.01);
  }
  const Operator jacobian = constraints.assemble_matrix();
  const Operator hessian = make_diagonal(jacobian.rows(), [&](Eigen::Index) {
    return random.draw_log_uniform(1 / max_barrier_weight, max_barrier_weight);
  });
  Operator dual_block = -regularisation * make_identity(jacobian.rows());
  dual_block.prune(0.0);
  return make_block_matrix({{hessian, make_transpose(jacobian)}, {jacobian, dual_block}});
}

// Returns a banded 1D problem, as for splines, beams and tubular reactors.
Operator generate_boundary_value_problem(int node_count, Random& random) {
  const int block_size = random.draw_integer(1, 6);
  const int half_bandwidth = random.draw_integer(1, 5);
  const double skew = random.draw_bernoulli(0.5) ? 0 : random.draw_log_uniform(0.05, 3);
  const double shift = random.draw_log_uniform(1e-4, 1);
  const bool is_periodic = random.draw_bernoulli(0.3);
  const MatrixXd coupling = make_random_block(block_size, 0.6, random);
  const MatrixXd stiffness =
      coupling * coupling.transpose() + 0.1 * MatrixXd::Identity(block_size, block_size);
  const int point_count = 2 * half_bandwidth + 1 + node_count / block_size;
  MatrixAssembler assembler(point_count, block_size);
  for (int point = 0; point < point_count; ++point) {
    for (int offset = -half_bandwidth; offset <= half_bandwidth; ++offset) {
      if (offset == 0) continue;
      const double weight = (offset % 2 == 0 ? -1.0 : 1.0) / (offset * offset * offset * offset);
      assembler.add_block(point, point, weight * stiffness);
      if (is_periodic || (point + offset >= 0 && point + offset < point_count))
        assembler.add_block(point, (point + offset + point_count) % point_count,
                            -weight * (stiffness + skew * offset * coupling));
    }
  }
  assembler.add_to_diagonal(shift);
  return assembler.assemble_matrix();
}

}  // namespace

std::map<std::string, MatrixGenerator> get_network_generators() {
  return {{"circuit", generate_circuit},
          {"powergrid", generate_power_grid},
          {"flowsheet", generate_flowsheet},
          {"queues", generate_tandem_queues},
          {"economy", generate_input_output_model},
          {"social", generate_graph_laplacian},
          {"normal", generate_normal_equations},
          {"trajectory", generate_trajectory_optimisation},
          {"line", generate_boundary_value_problem}};
}

}  // namespace solver_advisor::bench
