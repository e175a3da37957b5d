#include "grid_problems.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>

#include "base/random.hpp"
#include "diffusion_variants.hpp"
#include "grid_operators.hpp"
#include "sparse/triplets.hpp"

namespace solver_advisor::bench {
namespace {

using Eigen::Index;

// A generator draws its parameters from `random` in an order that is independent of `cell_counts`,
// and records its discretisation in the other members.
struct ProblemState {
  CellCounts cell_counts;
  base::Random random;
  int component_count = 1;
  int order = 1;
  // Holds the ratio of the largest to the smallest cell width.
  double grading = 1;

  [[nodiscard]] int get_dimension_count() const { return static_cast<int>(cell_counts.size()); }
  double draw_power_of_ten(double min_exponent, double max_exponent) {
    return std::pow(10.0, random.draw_uniform(min_exponent, max_exponent));
  }
};

// Returns G^T C G for the gradient G. `compute_conductivity(axis, point_counts, face)` gives each
// diagonal entry of C.
template <class Conductivity>
Operator assemble_diffusion(const CellCounts& cell_counts,
                            const Conductivity& compute_conductivity) {
  Operator sum;
  for (int axis = 0; axis < std::ssize(cell_counts); ++axis) {
    std::vector<int> point_counts = cell_counts;
    for (int other_axis = 0; other_axis < std::ssize(cell_counts); ++other_axis)
      point_counts[other_axis] -= other_axis == axis ? 0 : 1;
    const Operator gradient = make_difference_operator(cell_counts, axis);
    const Operator term =
        make_transpose(gradient) *
        make_diagonal(gradient.rows(),
                      [&](Index face) { return compute_conductivity(axis, point_counts, face); }) *
        gradient;
    sum = axis == 0 ? term : Operator(sum + term);
  }
  return sum;
}

// Discretises a recirculating velocity field. `upwinding` is 0 for central and 1 for first-order
// upwind differences.
Operator assemble_convection(const CellCounts& cell_counts, double cell_peclet, double upwinding) {
  std::vector<int> point_counts = cell_counts;
  for (int& point_count : point_counts) --point_count;
  Operator sum;
  for (int axis = 0; axis < 2; ++axis) {
    const Operator gradient = make_difference_operator(cell_counts, axis);
    const Operator central = make_transpose(gradient.cwiseAbs() / 2) * gradient;
    const Operator velocity = make_diagonal(central.rows(), [&](Index node) {
      return (axis == 0 ? 1 : -1) * cell_peclet *
             std::sin(std::numbers::pi * compute_coordinate(point_counts, node, axis)) *
             std::cos(std::numbers::pi * compute_coordinate(point_counts, node, 1 - axis));
    });
    const Operator artificial_diffusion =
        Operator(velocity.cwiseAbs()) * make_transpose(gradient) * gradient;
    const Operator term = Operator(velocity * central) + upwinding / 2 * artificial_diffusion;
    sum = axis == 0 ? term : Operator(sum + term);
  }
  return sum;
}

std::vector<LineElements> draw_line_elements(ProblemState& state, int max_order) {
  state.order = 1 + static_cast<int>(state.random.draw_index(max_order));
  state.grading = state.random.draw_bernoulli(0.5) ? 1 : state.draw_power_of_ten(0, 1.5);
  std::vector<LineElements> line_elements;
  for (const int cell_count : state.cell_counts) {
    std::vector<double> widths(std::max(1, cell_count / state.order));
    for (std::size_t cell = 0; cell < widths.size(); ++cell) {
      widths[cell] =
          std::pow(state.grading, static_cast<double>(cell) / static_cast<double>(widths.size()));
    }
    line_elements.push_back(
        assemble_line_elements(widths, state.order, /*is_clamped=*/line_elements.empty()));
  }
  return line_elements;
}

// Integrates d(test)/d(`test_axis`) times d(trial)/d(`trial_axis`). Axis -1 takes no derivative.
Operator assemble_derivative_products(const ProblemState& state,
                                      const std::vector<LineElements>& line_elements, int test_axis,
                                      int trial_axis) {
  return make_tensor_product(state.cell_counts, [&](int axis) {
    if (axis == test_axis)
      return axis == trial_axis ? line_elements[axis].stiffness : line_elements[axis].mixed;
    return axis == trial_axis ? make_transpose(line_elements[axis].mixed)
                              : line_elements[axis].mass;
  });
}

Operator assemble_stiffness(const ProblemState& state,
                            const std::vector<LineElements>& line_elements) {
  Operator sum = assemble_derivative_products(state, line_elements, 0, 0);
  for (int axis = 1; axis < state.get_dimension_count(); ++axis)
    sum += assemble_derivative_products(state, line_elements, axis, axis);
  return sum;
}

Operator make_unit_block(int size, int row, int column) {
  Operator block(size, size);
  block.insert(row, column) = 1;
  return block;
}

Operator generate_poisson(ProblemState& state) { return make_laplacian(state.cell_counts); }

Operator generate_anisotropic(ProblemState& state) {
  const double weak_conductivity = state.draw_power_of_ten(-4, -1);
  const auto strong_axis = static_cast<int>(state.random.draw_index(state.cell_counts.size()));
  return assemble_diffusion(state.cell_counts,
                            [&](int axis, const auto& /*points*/, Index /*face*/) {
                              return axis == strong_axis ? 1 : weak_conductivity;
                            });
}

Operator generate_jumping_coefficients(ProblemState& state) {
  const double decades = state.random.draw_uniform(1, 6);
  const double patches_per_axis = std::floor(state.draw_power_of_ten(0.4, 1.6));
  const std::uint64_t field_seed = state.random.draw_bits();
  return assemble_diffusion(
      state.cell_counts, [&](int /*axis*/, const std::vector<int>& point_counts, Index face) {
        std::uint64_t patch_seed = field_seed;
        for (int axis = 0; axis < state.get_dimension_count(); ++axis) {
          patch_seed = 64 * patch_seed +
                       static_cast<std::uint64_t>(patches_per_axis *
                                                  compute_coordinate(point_counts, face, axis));
        }
        return std::pow(10.0, decades * base::Random(patch_seed).draw_uniform());
      });
}

// Removes random edges from a grid of resistors, and grounds every node weakly.
Operator generate_resistor_network(ProblemState& state) {
  const double edge_probability = state.random.draw_uniform(1.1, 1.6) / state.get_dimension_count();
  const double ground_conductance = state.draw_power_of_ten(-5, -1);
  const bool has_scaled_rows = state.random.draw_bernoulli(0.5);
  base::Random edge_random(state.random.draw_bits());
  Operator matrix = assemble_diffusion(
      state.cell_counts, [&](int /*axis*/, const auto& /*points*/, Index /*face*/) {
        return edge_random.draw_uniform() < edge_probability
                   ? std::pow(10.0, edge_random.draw_uniform(-1, 1))
                   : 0;
      });
  matrix.prune(0.0);
  matrix += ground_conductance * make_identity(matrix.rows());
  if (!has_scaled_rows) return matrix;
  return make_diagonal(matrix.rows(),
                       [&](Index /*row*/) { return edge_random.draw_uniform(0.1, 10); }) *
         matrix;
}

Operator generate_convection(ProblemState& state) {
  const bool is_upwind = state.random.draw_bernoulli(0.6);
  const double cell_peclet = state.draw_power_of_ten(-1, is_upwind ? 2.5 : 1.3);
  const double reaction = state.random.draw_bernoulli(0.4) ? state.draw_power_of_ten(-2, 0.5) : 0;
  const Operator viscous = make_laplacian(state.cell_counts);
  return viscous + assemble_convection(state.cell_counts, cell_peclet, is_upwind ? 1 : 0) +
         reaction * make_identity(viscous.rows());
}

Operator generate_helmholtz(ProblemState& state) {
  const double points_per_wavelength = state.draw_power_of_ten(1, 2);
  const Operator matrix = make_laplacian(state.cell_counts);
  return matrix -
         std::pow(2 * std::numbers::pi / points_per_wavelength, 2) * make_identity(matrix.rows());
}

Operator generate_biharmonic(ProblemState& state) {
  const double foundation_stiffness =
      state.random.draw_bernoulli(0.5) ? state.draw_power_of_ten(-4, 0) : 0;
  const Operator matrix = make_laplacian(state.cell_counts);
  return Operator(matrix * matrix) + foundation_stiffness * make_identity(matrix.rows());
}

// Models one implicit time step of several diffusing and reacting species.
Operator generate_reaction_diffusion(ProblemState& state) {
  state.component_count = 2 + static_cast<int>(state.random.draw_index(4));
  const double time_step = state.draw_power_of_ten(-1, 3);
  const double rate = state.draw_power_of_ten(-1, 0.7);
  const Operator diffusivities = make_diagonal(state.component_count, [&](Index /*species*/) {
    return time_step * state.draw_power_of_ten(-2, 0);
  });
  Operator coupling = make_identity(state.component_count);
  for (int pair = 0; pair < state.component_count * state.component_count; ++pair) {
    coupling.coeffRef(pair / state.component_count, pair % state.component_count) +=
        rate * state.random.draw_uniform(-1, 1);
  }
  const Operator matrix = make_laplacian(state.cell_counts);
  return make_kronecker_product(matrix, diffusivities) +
         make_kronecker_product(make_identity(matrix.rows()), coupling);
}

Operator generate_laplace_elements(ProblemState& state) {
  return assemble_stiffness(state, draw_line_elements(state, 3));
}

// The time step ranges from mass-dominated to stiffness-dominated.
Operator generate_heat_elements(ProblemState& state) {
  const double time_step = state.draw_power_of_ten(-3, 2.5);
  const std::vector<LineElements> line_elements = draw_line_elements(state, 2);
  return assemble_derivative_products(state, line_elements, -1, -1) +
         time_step * assemble_stiffness(state, line_elements);
}

Operator generate_elasticity(ProblemState& state) {
  const double lame_ratio = state.draw_power_of_ten(0, 2);
  const std::vector<LineElements> line_elements = draw_line_elements(state, 2);
  const int size = state.component_count = state.get_dimension_count();
  Operator sum =
      make_kronecker_product(assemble_stiffness(state, line_elements), make_identity(size));
  for (int i = 0; i < size; ++i) {
    for (int j = 0; j < size; ++j) {
      sum += make_kronecker_product(
          lame_ratio * assemble_derivative_products(state, line_elements, i, j) +
              assemble_derivative_products(state, line_elements, j, i),
          make_unit_block(size, i, j));
    }
  }
  return sum;
}

Operator generate_curl_curl_or_grad_div(ProblemState& state) {
  const double mass = state.draw_power_of_ten(-4, 0);
  const Operator derivative = state.random.draw_bernoulli(0.5) ? make_curl(state.cell_counts)
                                                               : make_divergence(state.cell_counts);
  return Operator(make_transpose(derivative) * derivative) +
         mass * make_identity(derivative.cols());
}

// Models Stokes, Oseen or Darcy flow on a staggered grid, with one pressure fixed.
Operator generate_flow(ProblemState& state) {
  const bool is_darcy = state.random.draw_bernoulli(0.25);
  const double cell_peclet = state.random.draw_bernoulli(0.5) ? state.draw_power_of_ten(-1, 1) : 0;
  const bool stores_zero_diagonal = state.random.draw_bernoulli(0.5);
  std::vector<std::vector<Operator>> momentum;
  for (int axis = 0; axis < state.get_dimension_count(); ++axis) {
    CellCounts face_counts = state.cell_counts;
    for (int other_axis = 0; other_axis < state.get_dimension_count(); ++other_axis)
      face_counts[other_axis] += other_axis == axis ? 0 : 1;
    const Operator viscous = make_laplacian(face_counts);
    momentum.emplace_back(state.cell_counts.size())[axis] =
        is_darcy ? make_identity(viscous.rows())
                 : Operator(viscous + assemble_convection(face_counts, cell_peclet, 0));
  }
  const Operator divergence = make_divergence(state.cell_counts);
  const Operator constraint = divergence.bottomRows(divergence.rows() - 1);
  const Operator zero = stores_zero_diagonal ? 0 * make_identity(constraint.rows()) : Operator();
  return make_block_matrix(
      {{make_block_matrix(momentum), make_transpose(constraint)}, {constraint, zero}});
}

// Returns the quasi-definite optimality system of a control problem.
Operator generate_optimal_control(ProblemState& state) {
  const double regularisation = state.draw_power_of_ten(-4, 1);
  base::Random barrier_random(state.random.draw_bits());
  const Operator state_operator = make_laplacian(state.cell_counts);
  const auto draw_weights = [&] {
    return make_diagonal(state_operator.rows(), [&](Index /*row*/) {
      return regularisation * std::pow(10.0, barrier_random.draw_uniform(-1.5, 1.5));
    });
  };
  return make_block_matrix(
      {{draw_weights(), state_operator}, {state_operator, Operator(-draw_weights())}});
}

Operator remove_boundary_conditions(const Operator& diffusion, base::Random& /*random*/) {
  return make_pure_neumann(diffusion);
}

Operator extract_lower_triangle(const Operator& diffusion, base::Random& /*random*/) {
  return diffusion.triangularView<Eigen::Lower>();
}

template <Operator (*kTransform)(const Operator&, base::Random&)>
Operator generate_variant(ProblemState& state) {
  base::Random variant_random(state.random.draw_bits());
  return kTransform(state.random.draw_element(
                        {generate_poisson, generate_anisotropic, generate_laplace_elements})(state),
                    variant_random);
}

const std::map<std::string, Operator (*)(ProblemState&)>& get_hard_generators() {
  static const std::map<std::string, Operator (*)(ProblemState&)> generators{
      {"dirichlet", generate_variant<impose_identity_rows>},
      {"kkt", generate_variant<make_interior_point_system>},
      {"meanvalue", generate_variant<add_mean_constraint>},
      {"penalty", generate_variant<impose_penalty_rows>},
      {"rowscaled", generate_variant<scale_row_blocks>},
      {"singular", generate_variant<remove_boundary_conditions>},
      {"triangular", generate_variant<extract_lower_triangle>}};
  return generators;
}

const std::map<std::string, Operator (*)(ProblemState&)>& get_equation_generators() {
  static const std::map<std::string, Operator (*)(ProblemState&)> generators{
      {"poisson", generate_poisson},
      {"anisotropic", generate_anisotropic},
      {"jumps", generate_jumping_coefficients},
      {"network", generate_resistor_network},
      {"convection", generate_convection},
      {"helmholtz", generate_helmholtz},
      {"biharmonic", generate_biharmonic},
      {"reaction", generate_reaction_diffusion},
      {"laplace", generate_laplace_elements},
      {"heat", generate_heat_elements},
      {"elasticity", generate_elasticity},
      {"maxwell", generate_curl_curl_or_grad_div},
      {"flow", generate_flow},
      {"control", generate_optimal_control}};
  return generators;
}

// Mesh generators rarely order nodes lexicographically, and applications differ in units and sign.
sparse::Matrix apply_random_scale_and_ordering(const Operator& matrix, ProblemState& state) {
  const double scale =
      (state.random.draw_bernoulli(0.08) ? -1 : 1) * state.draw_power_of_ten(-3, 6);
  const int block_size = state.component_count;
  std::vector<std::int32_t> permutation(matrix.rows() / block_size);
  std::ranges::iota(permutation, 0);
  const double ordering = state.random.draw_uniform();
  if (ordering < 0.15) {
    state.random.shuffle_elements(permutation);
  } else if (ordering < 0.35) {
    const std::size_t max_distance = 1 + permutation.size() / 30;
    for (std::size_t node = 0; node < permutation.size(); ++node) {
      std::swap(permutation[node],
                permutation[node - state.random.draw_index(std::min(max_distance, node + 1))]);
    }
  }
  const auto permute_index = [&](Index index) {
    return static_cast<std::int32_t>(permutation[index / block_size] * Index{block_size} +
                                     index % block_size);
  };
  std::vector<sparse::Triplet> triplets;
  for (Index row = 0; row < matrix.rows(); ++row) {
    for (Operator::InnerIterator entry(matrix, row); entry; ++entry) {
      triplets.push_back({permute_index(row), permute_index(entry.col()), scale * entry.value()});
    }
  }
  return sparse::assemble_matrix(matrix.rows(), matrix.cols(), triplets);
}

}  // namespace

std::vector<std::string> get_grid_problem_kinds(KindSet set) {
  std::vector<std::string> kinds;
  for (const auto& [kind, generator] :
       set == KindSet::hard ? get_hard_generators() : get_equation_generators())
    kinds.push_back(kind);
  return kinds;
}

GridProblem make_grid_problem(const std::string& kind, int dimension_count,
                              double max_nonzero_count, std::uint64_t seed) {
  base::Random random(seed);
  // Most domains are nearly cubic; the others are beams and plates.
  const double decades = random.draw_uniform() < 0.7 ? 0.2 : 1.1;
  std::vector<double> extents(dimension_count);
  for (double& extent : extents) extent = std::pow(10.0, random.draw_uniform(0, decades));

  constexpr int kMinCellCount = 3;
  double cells_per_extent =
      std::pow(300 / std::reduce(extents.begin(), extents.end(), 1.0, std::multiplies()),
               1.0 / dimension_count);
  for (int attempt = 0;; ++attempt) {
    ProblemState state{{}, random};
    for (const double extent : extents) {
      state.cell_counts.push_back(
          std::max(kMinCellCount, static_cast<int>(std::lround(extent * cells_per_extent))));
    }
    const Operator matrix =
        (get_hard_generators().contains(kind) ? get_hard_generators() : get_equation_generators())
            .at(kind)(state);
    const double ratio = max_nonzero_count / static_cast<double>(matrix.nonZeros());
    const int max_cell_count = std::ranges::max(state.cell_counts);
    if ((ratio >= 1 && (ratio < 1.1 || attempt > 3)) ||
        (ratio < 1 && max_cell_count == kMinCellCount)) {
      const double width = static_cast<double>(state.order) / max_cell_count;
      const double grading_factor = std::sqrt(state.grading);
      return {apply_random_scale_and_ordering(matrix, state), state.component_count, state.order,
              width / grading_factor, width * grading_factor};
    }
    cells_per_extent *= std::pow(0.96 * ratio, 1.0 / dimension_count);
  }
}

}  // namespace solver_advisor::bench
