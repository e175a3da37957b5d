// Tests grid detection, and geometric multigrid through the C API.

#include <solver_advisor/guard.h>
#include <solver_advisor/preconditioner.h>

#include <cmath>
#include <functional>
#include <memory>
#include <numeric>

#include "base/random.hpp"
#include "multigrid/grid.hpp"
#include "multigrid/grid_detection.hpp"
#include "sparse/triplets.hpp"
#include "support/model_problems.hpp"
#include "support/support.hpp"
#include "support/thread_ranks.hpp"

namespace solver_advisor::test {
namespace {

using multigrid::Box;
using multigrid::count_nodes;
using multigrid::Point;
using multigrid::to_point;
using ::testing::HasSubstr;
using Vector = std::vector<double>;

// Diffusion of `block_size` coupled unknowns, with cell-centred finite volumes.
struct Problem {
  Point shape;
  Boundary boundary = Boundary::eliminated;
  multigrid::AxisSet is_periodic{};
  int block_size = 1;
  std::function<double(const Point&, int)> get_conductivity = [](const Point&, int) { return 1; };
  // With boxes, the context has the grid. Otherwise it is detected, and `node_starts` divides it.
  std::vector<Box> boxes;
  std::vector<std::int64_t> node_starts{0};
  bool detects_boxes = false;
  // The factor of the squared divergence of three unknowns in each cell, as in elasticity.
  double bulk_modulus = 0;

  [[nodiscard]] std::int64_t get_index(const Point& node) const {
    std::int64_t first_index = 0;
    for (const Box& box : boxes.empty() ? std::vector{Box{{}, shape}} : boxes) {
      std::int64_t index = 0;
      bool is_inside = true;
      for (int axis = 2; axis >= 0; --axis) {
        is_inside &= node[axis] >= box.begin[axis] && node[axis] < box.end[axis];
        index = index * box.get_shape()[axis] + node[axis] - box.begin[axis];
      }
      if (is_inside) return first_index + index;
      first_index += count_nodes(box.get_shape());
    }
    return -1;
  }

  [[nodiscard]] bool is_on_boundary(const Point& node) const {
    return std::ranges::any_of(std::array{0, 1, 2}, [&](int axis) {
      return shape[axis] > 1 && !is_periodic[axis] &&
             (node[axis] == 0 || node[axis] + 1 == shape[axis]);
    });
  }

  void add_divergence_entries(const Point& cell, std::vector<sparse::Triplet>& entries) const {
    std::vector<std::pair<int, double>> divergence;
    for (int index = 0; index < 24; ++index) {
      const Point corner = to_point(index / 3, {2, 2, 2});
      const std::int64_t node =
          get_index({cell[0] + corner[0], cell[1] + corner[1], cell[2] + corner[2]});
      if (node < 0) return;
      divergence.emplace_back(3 * node + index % 3, 2 * corner[index % 3] - 1);
    }
    for (const auto& [row, row_sign] : divergence) {
      for (const auto& [column, column_sign] : divergence)
        entries.push_back({row, column, bulk_modulus * row_sign * column_sign});
    }
  }

  void add_block(const Point& row, const Point& column, double value,
                 std::vector<sparse::Triplet>& entries) const {
    if (boundary == Boundary::identity_rows && (is_on_boundary(row) || is_on_boundary(column)))
      return;
    const auto first_row = static_cast<int>(get_index(row) * block_size);
    const auto first_column = static_cast<int>(get_index(column) * block_size);
    for (int entry = 0; entry < block_size * block_size; ++entry) {
      entries.push_back({first_row + entry / block_size, first_column + entry % block_size,
                         entry % (block_size + 1) == 0 ? value : 0.3 * value});
    }
  }

  void add_flux(const Point& node, int axis, int direction,
                std::vector<sparse::Triplet>& entries) const {
    Point neighbour = node;
    neighbour[axis] += direction;
    if (is_periodic[axis]) neighbour[axis] = (neighbour[axis] + shape[axis]) % shape[axis];
    if (get_index(neighbour) >= 0) {
      const double conductivity =
          2 / (1 / get_conductivity(node, axis) + 1 / get_conductivity(neighbour, axis));
      add_block(node, node, conductivity, entries);
      add_block(node, neighbour, -conductivity, entries);
    } else if (boundary != Boundary::neumann) {
      add_block(node, node, boundary == Boundary::penalty ? 1e30 : get_conductivity(node, axis),
                entries);
    }
  }

  [[nodiscard]] sparse::Matrix assemble_matrix() const {
    std::vector<sparse::Triplet> entries;
    for (std::int64_t index = 0; index < count_nodes(shape); ++index) {
      const Point node = to_point(index, shape);
      if (bulk_modulus > 0) add_divergence_entries(node, entries);
      for (int side = 0; side < (shape[2] > 1 ? 6 : 4); ++side)
        add_flux(node, side / 2, side % 2 == 0 ? -1 : 1, entries);
      for (int unknown = 0; unknown < block_size; ++unknown) {
        const auto row = static_cast<int>(get_index(node) * block_size + unknown);
        if (boundary == Boundary::identity_rows && is_on_boundary(node))
          entries.push_back({row, row, 1e-3});
      }
    }
    const std::int64_t row_count = count_nodes(shape) * block_size;
    return sparse::assemble_matrix(row_count, row_count, entries);
  }
};

using PreconditionerHandle = std::unique_ptr<solver_advisor_preconditioner,
                                             decltype(&solver_advisor_preconditioner_destroy)>;
using MatrixHandle =
    std::unique_ptr<solver_advisor_matrix, decltype(&solver_advisor_matrix_destroy)>;

PreconditionerHandle create_preconditioner(const std::string& options) {
  solver_advisor_config* config = nullptr;
  solver_advisor_preconditioner* preconditioner = nullptr;
  EXPECT_EQ(solver_advisor_config_parse(options.c_str(), &config), SOLVER_ADVISOR_OK);
  solver_advisor_preconditioner_create(config, &preconditioner);
  solver_advisor_config_destroy(config);
  return {preconditioner, solver_advisor_preconditioner_destroy};
}

// One rank's preconditioner, applied to global vectors.
class RankPreconditioner {
 public:
  RankPreconditioner(const Problem& problem, const sparse::Matrix& matrix,
                     const solver_advisor_team& team, const std::string& parameters)
      : team_(team), preconditioner_(create_preconditioner("-pc_type advisor_grid " + parameters)) {
    solver_advisor_problem_context context{.size = sizeof context};
    if (problem.boxes.empty()) {
      first_row_ = problem.node_starts[team.rank] * problem.block_size;
      row_count_ =
          (team.rank + 1 < team.ranks ? problem.node_starts[team.rank + 1] * problem.block_size
                                      : matrix.get_row_count()) -
          first_row_;
    } else {
      const Box& box = problem.boxes[team.rank];
      first_row_ = problem.get_index(box.begin) * problem.block_size;
      row_count_ = count_nodes(box.get_shape()) * problem.block_size;
      std::ranges::copy(problem.shape, context.grid_shape);
      std::ranges::copy(problem.is_periodic, context.is_periodic);
      std::ranges::copy(box.begin, context.local_grid_start);
      std::ranges::copy(box.get_shape(), context.local_grid_shape);
      if (problem.detects_boxes) context = {.size = sizeof context};
    }
    const sparse::CompressedView<int> rows = matrix.get_csr_view();
    std::array<sparse::CompressedStorage<int>, 2> blocks{{{{0}}, {{0}}}};
    for (std::int64_t row = first_row_; row < first_row_ + row_count_; ++row) {
      for (std::int64_t entry = rows.begin(row); entry < rows.end(row); ++entry) {
        const std::int64_t local_column = rows.get_index(entry) - first_row_;
        const bool is_local = local_column >= 0 && local_column < row_count_;
        auto& block = blocks[is_local ? 0 : 1];
        block.indices.push_back(static_cast<int>(is_local ? local_column : rows.get_index(entry)));
        block.values.push_back(rows.values[entry]);
      }
      for (auto& block : blocks) block.offsets.push_back(static_cast<int>(block.indices.size()));
    }
    solver_advisor_matrix* view = nullptr;
    solver_advisor_matrix_create_shared_i32(&team, row_count_, blocks[0].offsets.data(),
                                            blocks[0].indices.data(), blocks[0].values.data(),
                                            blocks[1].offsets.data(), blocks[1].indices.data(),
                                            blocks[1].values.data(), 0, &view);
    const MatrixHandle owner(view, solver_advisor_matrix_destroy);
    EXPECT_EQ(solver_advisor_matrix_set_context(view, &context), SOLVER_ADVISOR_OK);
    EXPECT_EQ(solver_advisor_preconditioner_set_up(preconditioner_.get(), view), SOLVER_ADVISOR_OK)
        << solver_advisor_last_error();
  }

  [[nodiscard]] Vector apply_cycle(const Vector& residual) const {
    Vector correction(residual.size());
    solver_advisor_preconditioner_apply(preconditioner_.get(), row_count_,
                                        residual.data() + first_row_,
                                        correction.data() + first_row_);
    team_.reduce(team_.context, correction.data(), std::ssize(correction), 0);
    return correction;
  }

 private:
  solver_advisor_team team_;
  PreconditionerHandle preconditioner_;
  std::int64_t first_row_;
  std::int64_t row_count_;
};

double compute_dot_product(const Vector& first, const Vector& second) {
  return std::inner_product(first.begin(), first.end(), second.begin(), 0.0);
}

// The values sum to zero for each unknown, so that a Neumann problem is consistent.
Vector make_random_vector(std::int64_t size, int block_size, std::uint64_t seed) {
  base::Random random(seed);
  Vector values(size);
  for (std::int64_t row = block_size; row < size; ++row) {
    values[row] = random.draw_uniform(-1, 1);
    values[row % block_size] -= values[row];
  }
  return values;
}

// Returns the number of CG iterations that reduce the residual by 1e-8, and checks the symmetry.
int count_iterations(const Problem& problem, const std::string& parameters = "") {
  constexpr int kMaxIterationCount = 40;
  const sparse::Matrix matrix = problem.assemble_matrix();
  int result = 0;
  const auto rank_count = std::max(problem.boxes.size(), problem.node_starts.size());
  const ThreadRanks ranks(static_cast<int>(rank_count), [&](const solver_advisor_team& team) {
    const RankPreconditioner preconditioner(problem, matrix, team, parameters);
    Vector residual = make_random_vector(matrix.get_row_count(), problem.block_size, 1);
    const Vector other = make_random_vector(matrix.get_row_count(), problem.block_size, 2);
    const Vector image = preconditioner.apply_cycle(residual);
    EXPECT_NEAR(compute_dot_product(other, image),
                compute_dot_product(residual, preconditioner.apply_cycle(other)),
                1e-4 * std::abs(compute_dot_product(residual, image)));

    const double target = 1e-16 * compute_dot_product(residual, residual);
    Vector direction(residual.size());
    Vector product(residual.size());
    double previous_energy = 1;
    int count = 0;
    for (; !(compute_dot_product(residual, residual) <= target) && count < kMaxIterationCount;
         ++count) {
      const Vector correction = preconditioner.apply_cycle(residual);
      const double energy = compute_dot_product(residual, correction);
      for (std::size_t row = 0; row < residual.size(); ++row)
        direction[row] = correction[row] + energy / previous_energy * direction[row];
      sparse::multiply_vector(matrix, direction, product);
      const double step = energy / compute_dot_product(direction, product);
      for (std::size_t row = 0; row < residual.size(); ++row) residual[row] -= step * product[row];
      previous_energy = energy;
    }
    if (team.rank == 0) result = count;
  });
  return result;
}

// Returns the number of cycles that reduce the residual of `matrix` by 1e-6.
int count_cycles(const Problem& problem, const sparse::Matrix& matrix) {
  constexpr int kMaxCycleCount = 40;
  int result = 0;
  const ThreadRanks ranks(
      static_cast<int>(problem.boxes.size()), [&](const solver_advisor_team& team) {
        const RankPreconditioner preconditioner(problem, matrix, team, "");
        Vector residual(matrix.get_row_count());
        Vector product(residual.size());
        sparse::multiply_vector(matrix, make_random_vector(matrix.get_row_count(), 1, 1), residual);
        const double target = 1e-12 * compute_dot_product(residual, residual);
        int count = 0;
        for (; !(compute_dot_product(residual, residual) <= target) && count < kMaxCycleCount;
             ++count) {
          sparse::multiply_vector(matrix, preconditioner.apply_cycle(residual), product);
          std::ranges::transform(residual, product, residual.begin(), std::minus());
        }
        if (team.rank == 0) result = count;
      });
  return result;
}

// Divides the grid before the given coordinates of each axis.
std::vector<Box> divide_grid(const Point& shape, const Point& cuts) {
  std::vector<Box> boxes;
  for (int octant = 0; octant < 8; ++octant) {
    Box box{{}, shape};
    for (int axis = 0; axis < 3; ++axis)
      (to_point(octant, {2, 2, 2})[axis] == 0 ? box.end : box.begin)[axis] = cuts[axis];
    if (count_nodes(box.get_shape()) > 0) boxes.push_back(box);
  }
  return boxes;
}

TEST(GridMultigridTest, ConvergesForAnySizeAndBoundaryCondition) {
  for (const Point& shape : {Point{65, 65, 1},
                             {64, 46, 1},
                             {130, 23, 1},
                             {300, 2, 1},
                             {17, 17, 17},
                             {16, 22, 12},
                             {30, 31, 2}}) {
    for (const Boundary boundary :
         {Boundary::eliminated, Boundary::identity_rows, Boundary::penalty, Boundary::neumann}) {
      EXPECT_LE(count_iterations({.shape = shape, .boundary = boundary, .boxes = {{{}, shape}}}),
                10)
          << ::testing::PrintToString(shape) << static_cast<int>(boundary);
    }
  }
}

TEST(GridMultigridTest, ConvergesOnPeriodicGrids) {
  EXPECT_LE(count_iterations({{64, 64, 1}, Boundary::neumann, {true, true}}), 11);
  EXPECT_LE(count_iterations({{45, 51, 1}, Boundary::eliminated, {true, false}}), 11);
  EXPECT_LE(count_iterations({{15, 18, 13}, Boundary::neumann, {true, true, true}}), 11);
}

TEST(GridMultigridTest, ConvergesWithSeveralUnknownsPerNode) {
  for (int block_size = 2; block_size <= 6; ++block_size)
    EXPECT_LE(count_iterations({.shape = {30, 27, 1}, .block_size = block_size}), 10) << block_size;
  EXPECT_LE(
      count_iterations({.shape = {12, 11, 14}, .boundary = Boundary::neumann, .block_size = 3}),
      10);
}

TEST(GridMultigridTest, ConvergesWithAnisotropy) {
  for (int strong_axes = 1; strong_axes < 7; ++strong_axes) {
    const auto get_conductivity = [&](const Point&, int axis) {
      return to_point(strong_axes, {2, 2, 2})[axis] == 1 ? 1000 : 1;
    };
    EXPECT_LE(count_iterations({.shape = {18, 17, 16}, .get_conductivity = get_conductivity}), 12)
        << strong_axes;
  }
  const auto get_rotating_conductivity = [](const Point& node, int axis) {
    return (node[0] < 30) == (axis == 0) ? 1000 : 1;
  };
  EXPECT_LE(count_iterations({.shape = {60, 60, 1}, .get_conductivity = get_rotating_conductivity}),
            12);
}

TEST(GridMultigridTest, ConvergesWithJumpingCoefficientsAtAnyScale) {
  for (const double scale : {1e-60, 1.0, 1e60}) {
    const auto get_conductivity = [&](const Point& node, int) {
      return scale * (std::hypot(node[0] - 37, node[1] - 29) < 15 ? 1e6 : 1);
    };
    EXPECT_LE(count_iterations({.shape = {70, 70, 1}, .get_conductivity = get_conductivity}), 16)
        << scale;
  }
}

TEST(GridMultigridTest, ConvergesWithRowsInDifferentUnits) {
  const Point shape{70, 66, 1};
  for (const Point& cuts : {Point{}, {36, 20, 0}}) {
    const Problem problem{.shape = shape, .boxes = divide_grid(shape, cuts)};
    for (const bool scales_boundary : {false, true}) {
      Vector factors(count_nodes(shape));
      for (std::int64_t index = 0; index < count_nodes(shape); ++index) {
        const Point node = to_point(index, shape);
        const bool is_scaled = scales_boundary ? problem.is_on_boundary(node)
                                               : std::hypot(node[0] - 37, node[1] - 29) > 15;
        factors[problem.get_index(node)] = is_scaled ? 1e-4 : 1;
      }
      std::vector<sparse::Triplet> entries;
      sparse::for_each_entry(problem.assemble_matrix(), [&](std::int64_t row, std::int64_t column,
                                                            double value) {
        entries.push_back({static_cast<int>(row), static_cast<int>(column), factors[row] * value});
      });
      EXPECT_LE(count_cycles(problem, sparse::assemble_matrix(count_nodes(shape),
                                                              count_nodes(shape), entries)),
                10)
          << cuts[0] << ' ' << scales_boundary;
    }
  }
}

TEST(GridMultigridTest, ConvergesWithOneSidedNeumannRows) {
  constexpr int kSize = 70;
  constexpr int kRowCount = kSize * kSize;
  std::vector<sparse::Triplet> entries;
  for (int row = 0; row < kRowCount; ++row) {
    const int x = row % kSize;
    if (row < kSize || row + kSize >= kRowCount) {
      entries.push_back({row, row, 1});
    } else if (x == 0 || x + 1 == kSize) {
      entries.insert(entries.end(), {{row, row, 1}, {row, x == 0 ? row + 1 : row - 1, -1}});
    } else {
      for (const int distance : {-kSize, -1, 0, 1, kSize})
        entries.push_back({row, row + distance, distance == 0 ? 4e6 : -1e6});
    }
  }
  const Point shape{kSize, kSize, 1};
  EXPECT_LE(count_cycles({.shape = shape, .boxes = {{{}, shape}}},
                         sparse::assemble_matrix(kRowCount, kRowCount, entries)),
            10);
}

TEST(GridMultigridTest, NeedsFewerIterationsWithMoreSweeps) {
  EXPECT_LT(count_iterations({{50, 50, 1}}, "-pc_advisor_grid_sweeps 3"),
            count_iterations({{50, 50, 1}}));
}

// For a definite matrix, r'Mr grows towards r'A^-1 r as the cycle M becomes more accurate.
TEST(GridMultigridTest, WCycleIsSymmetricAndMoreAccurate) {
  const Point shape{130, 130, 1};
  const Problem problem{.shape = shape, .boxes = divide_grid(shape, {60, 70, 0})};
  const sparse::Matrix matrix = problem.assemble_matrix();
  const ThreadRanks ranks(4, [&](const solver_advisor_team& team) {
    const Vector residual(matrix.get_row_count(), 1);
    const auto compute_energy = [&](const char* parameters) {
      return compute_dot_product(
          residual, RankPreconditioner(problem, matrix, team, parameters).apply_cycle(residual));
    };
    EXPECT_GT(compute_energy("-pc_advisor_grid_cycle w"), 1.01 * compute_energy(""));
  });
  EXPECT_LE(count_iterations(problem, "-pc_advisor_grid_cycle w"), count_iterations(problem));
}

TEST(GridMultigridTest, ConvergesOnBoxesOfSeveralRanks) {
  const Point flat{70, 66, 1};
  const Point cube{22, 21, 20};
  for (const Point& cuts : {Point{35, 0, 0}, {0, 33, 0}, {1, 65, 0}, {36, 20, 0}}) {
    EXPECT_LE(count_iterations({.shape = flat, .block_size = 2, .boxes = divide_grid(flat, cuts)}),
              12);
    EXPECT_LE(count_iterations({.shape = {67, 69, 1},
                                .boundary = Boundary::neumann,
                                .is_periodic = {true, true},
                                .boxes = divide_grid({67, 69, 1}, cuts)}),
              12);
  }
  EXPECT_LE(count_iterations({.shape = cube,
                              .boundary = Boundary::identity_rows,
                              .boxes = divide_grid(cube, {11, 10, 9})}),
            12);
}

TEST(GridMultigridTest, ConvergesWithStrongCouplingsBetweenRanks) {
  const Point shape{12, 12, 12};
  EXPECT_LE(count_iterations({.shape = shape,
                              .block_size = 3,
                              .boxes = divide_grid(shape, {6, 6, 6}),
                              .bulk_modulus = 1}),
            26);
}

TEST(GridMultigridTest, ConvergesOnRowsThatSplitLinesAndLayers) {
  // Ranks 1 and 2 have no layer of their own, and rank 1 has no row.
  EXPECT_LE(count_iterations(
                {.shape = {70, 66, 1}, .block_size = 2, .node_starts = {0, 1001, 1001, 1010}}),
            12);
  EXPECT_LE(count_iterations({.shape = {18, 17, 20},
                              .boundary = Boundary::neumann,
                              .is_periodic = {true, false, true},
                              .node_starts = {0, 2000, 4100}}),
            12);
}

TEST(GridDetectionTest, FindsTheShapePeriodicityAndBlockSize) {
  for (const Problem& problem :
       {Problem{{40, 30, 1}}, Problem{{12, 10, 8}, Boundary::identity_rows},
        Problem{.shape = {12, 12, 12}, .is_periodic = {true, false, true}},
        Problem{.shape = {20, 24, 1}, .is_periodic = {false, true}, .block_size = 2},
        Problem{.shape = {9, 8, 7}, .block_size = 3}}) {
    const config::ProblemContext context =
        multigrid::detect_grid(problem.assemble_matrix(), nullptr, {});
    EXPECT_EQ(context.grid_shape, problem.shape);
    EXPECT_EQ(context.is_periodic, problem.is_periodic);
    EXPECT_EQ(context.block_size, problem.block_size);
  }
}

TEST(GridDetectionTest, JoinsTheBoxesOfSeveralRanks) {
  const Point flat{60, 50, 1};
  const Point cube{22, 14, 12};
  EXPECT_LE(count_iterations({.shape = flat,
                              .block_size = 2,
                              .boxes = divide_grid(flat, {31, 20, 0}),
                              .detects_boxes = true}),
            12);
  EXPECT_LE(count_iterations({.shape = cube,
                              .is_periodic = {true, false, true},
                              .boxes = divide_grid(cube, {10, 7, 0}),
                              .detects_boxes = true}),
            12);
}

TEST(GridDetectionTest, FindsNoGridInAnotherRowOrder) {
  const Point shape{40, 30, 1};
  const Problem problem{.shape = shape, .boxes = divide_grid(shape, {15, 10, 0})};
  EXPECT_EQ(multigrid::detect_grid(problem.assemble_matrix(), nullptr, {}).grid_shape, Point{});
}

TEST(GridMultigridTest, RejectsInvalidArguments) {
  EXPECT_EQ(create_preconditioner("-pc_type ilu"), nullptr);
  EXPECT_THAT(solver_advisor_last_error(), HasSubstr("only 'advisor_grid'"));
  EXPECT_EQ(create_preconditioner("-pc_type advisor_grid -pc_advisor_grid_sweeps 0"), nullptr);
  EXPECT_THAT(solver_advisor_last_error(), HasSubstr("-pc_advisor_grid_sweeps is '0'"));
  EXPECT_EQ(create_preconditioner("-pc_type advisor_grid -pc_advisor_grid_cycle f"), nullptr);
  EXPECT_THAT(solver_advisor_last_error(), HasSubstr("-pc_advisor_grid_cycle is 'f'"));

  const PreconditionerHandle preconditioner = create_preconditioner("-pc_type advisor_grid");
  const auto set_up = [&](const sparse::Matrix& matrix) {
    const sparse::CompressedView<int> rows = matrix.get_csr_view();
    solver_advisor_matrix* view = nullptr;
    solver_advisor_matrix_create_i32(matrix.get_row_count(), matrix.get_row_count(),
                                     std::ssize(rows.values), rows.offsets.data(),
                                     rows.indices.data(), rows.values.data(), 0,
                                     SOLVER_ADVISOR_BY_COLUMNS, &view);
    const MatrixHandle owner(view, solver_advisor_matrix_destroy);
    return solver_advisor_preconditioner_set_up(preconditioner.get(), view);
  };
  Vector values(100);
  const auto apply = [&](std::int64_t row_count) {
    return solver_advisor_preconditioner_apply(preconditioner.get(), row_count, values.data(),
                                               values.data());
  };
  EXPECT_EQ(set_up(Problem{{10, 10, 1}}.assemble_matrix()), SOLVER_ADVISOR_OK);
  EXPECT_EQ(apply(100), SOLVER_ADVISOR_OK);
  EXPECT_EQ(apply(99), SOLVER_ADVISOR_INVALID_ARGUMENT);
  EXPECT_THAT(solver_advisor_last_error(), HasSubstr("`row_count` is 99"));
  EXPECT_EQ(set_up(Problem{{101, 1, 1}}.assemble_matrix()), SOLVER_ADVISOR_INVALID_MATRIX);
  EXPECT_THAT(solver_advisor_last_error(), HasSubstr("needs a structured grid"));
  EXPECT_EQ(apply(101), SOLVER_ADVISOR_INVALID_ARGUMENT);
  EXPECT_THAT(solver_advisor_last_error(), HasSubstr("has no matrix"));
}

}  // namespace
}  // namespace solver_advisor::test
