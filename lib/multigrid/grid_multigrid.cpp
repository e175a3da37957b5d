#include "multigrid/grid_multigrid.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <ranges>
#include <utility>

#include "base/error.hpp"
#include "base/simd.hpp"
#include "base/text.hpp"
#include "config/grid_generator.hpp"
#include "multigrid/axis_transfer.hpp"
#include "multigrid/banded_solver.hpp"
#include "multigrid/grid_detection.hpp"
#include "multigrid/line_smoother.hpp"
#include "multigrid/stencil_assembly.hpp"
#include "multigrid/symmetrisation.hpp"
#include "platform/flush_to_zero.hpp"

namespace solver_advisor::multigrid {
namespace {

// Solves approximately on one grid, with `cycle_count` cycles from x = 0.
class Level {
 public:
  virtual ~Level() = default;
  virtual void solve_system(const GridArray& b, GridArray& x, int cycle_count) = 0;
};

struct SetupState {
  CycleParameters parameters;
  // A level is solved directly if its factorisation takes at most this many multiplications.
  double max_operation_count;
  std::array<std::vector<std::int64_t>, 3> interval_lengths;
};

std::unique_ptr<Level> make_level(StencilMatrix matrix, SetupState& state);

class DirectLevel final : public Level {
 public:
  explicit DirectLevel(const StencilMatrix& matrix) : solver_(matrix) {}
  void solve_system(const GridArray& b, GridArray& x, int /*cycle_count*/) override {
    solver_.solve_system(b, x);
  }

 private:
  BandedSolver solver_;
};

// Gathers a small grid on every rank, so that the coarser levels need no communication.
class ReplicatedLevel final : public Level {
 public:
  ReplicatedLevel(const StencilMatrix& matrix, SetupState& state)
      : box_(matrix.grid.get_local_box()),
        gather_(matrix.grid, matrix.grid.boxes,
                std::vector(matrix.grid.boxes.size(), Box{{}, matrix.grid.shape})) {
    std::vector<bool> is_stored;
    is_stored.reserve(matrix.planes.size());
    for (const std::int64_t plane : matrix.planes) is_stored.push_back(plane >= 0);
    StencilMatrix whole(matrix.grid.make_replicated(), matrix.block_size, is_stored);
    gather_.copy_values(matrix.coefficients, whole.coefficients);
    gather_.copy_values(matrix.row_sums, whole.row_sums);
    for (GridArray* vector : {&b_, &x_}) *vector = GridArray(whole.grid, whole.block_size);
    level_ = make_level(std::move(whole), state);
  }

  void solve_system(const GridArray& b, GridArray& x, int cycle_count) override {
    gather_.copy_values(b, b_);
    level_->solve_system(b_, x_, cycle_count);
    box_.for_each_line([&](const Point& node) {
      for (std::int64_t plane = 0; plane < x.get_plane_count(); ++plane) {
        std::copy_n(x_.get_values(node) + plane * x_.get_plane_stride(), box_.get_line_length(),
                    x.get_values(node) + plane * x.get_plane_stride());
      }
    });
  }

 private:
  Box box_;
  BoxExchange gather_;
  GridArray b_;
  GridArray x_;
  std::unique_ptr<Level> level_;
};

class SmoothedLevel final : public Level {
 public:
  SmoothedLevel(StencilMatrix matrix, const AxisSet& axes, SetupState& state)
      : sweep_count_(state.parameters.sweep_count),
        // Two cycles on a grid that is coarser along one axis would cost as much as this level.
        coarse_cycle_count_(state.parameters.is_w_cycle && std::ranges::count(axes, true) > 1 ? 2
                                                                                              : 1) {
    // Axis 0 is last, because its transfer is the slowest for each node.
    std::optional<StencilMatrix> coarse;
    for (const int axis : {2, 1, 0}) {
      if (!axes[axis]) continue;
      StencilMatrix& fine = coarse ? *coarse : matrix;
      AxisTransfer transfer(fine, AxisCoarsening(fine.grid, axis, state.interval_lengths[axis]));
      coarse = transfer.compute_coarse_matrix(fine);
      steps_.emplace_back(std::move(transfer));
      matrix.row_sums = {};
    }
    // The vectors reuse the memory of the intermediate matrices.
    for (auto& [transfer, coarse_vector] : steps_)
      coarse_vector = GridArray(transfer.get_coarse_grid(), matrix.block_size);
    coarse_x_ = GridArray(coarse->grid, matrix.block_size);
    residual_ = GridArray(matrix.grid, matrix.block_size);
    smoother_.emplace(std::move(matrix));
    coarse_level_ = make_level(std::move(*coarse), state);
  }

  void solve_system(const GridArray& b, GridArray& x, int cycle_count) override {
    for (int cycle = 0; cycle < cycle_count; ++cycle) run_cycle(b, x, cycle > 0);
  }

 private:
  struct Step {
    AxisTransfer transfer;
    GridArray coarse_vector;
  };

  void run_cycle(const GridArray& b, GridArray& x, bool has_guess) {
    for (int sweep = 0; sweep < sweep_count_; ++sweep)
      smoother_->sweep_forwards(b, x, has_guess || sweep > 0);
    smoother_->compute_residual(b, x, !has_guess && sweep_count_ == 1, residual_);
    GridArray* vector = &residual_;
    for (auto& [transfer, coarse_vector] : steps_)
      transfer.restrict_vector(*std::exchange(vector, &coarse_vector), coarse_vector);
    coarse_level_->solve_system(*vector, coarse_x_, coarse_cycle_count_);
    vector = &coarse_x_;
    for (std::size_t index = steps_.size(); index-- > 0;) {
      GridArray& fine = index > 0 ? steps_[index - 1].coarse_vector : x;
      steps_[index].transfer.interpolate_vector(*std::exchange(vector, &fine), fine, index == 0);
    }
    for (int sweep = 0; sweep < sweep_count_; ++sweep) smoother_->sweep_backwards(b, x);
  }

  int sweep_count_;
  int coarse_cycle_count_;
  std::optional<LineSmoother> smoother_;
  GridArray residual_;
  std::vector<Step> steps_;
  GridArray coarse_x_;
  std::unique_ptr<Level> coarse_level_;
};

std::unique_ptr<Level> make_level(StencilMatrix matrix, SetupState& state) {
  // Below this size, the latency of the exchanges exceeds the work that they divide.
  constexpr std::int64_t kMinNodesPerRank = 64;
  constexpr std::int64_t kMinDistributedNodeCount = 1000;
  const std::int64_t rank_count = matrix.grid.communicator.get_rank_count();
  const bool is_direct =
      BandedSolver::count_operations(matrix.grid, matrix.block_size) <= state.max_operation_count;
  const AxisSet axes = is_direct ? AxisSet{} : select_coarsened_axes(matrix);
  if (rank_count > 1 &&
      (axes == AxisSet{} || count_nodes(matrix.grid.shape) <
                                std::max(kMinDistributedNodeCount, kMinNodesPerRank * rank_count)))
    return std::make_unique<ReplicatedLevel>(matrix, state);
  if (axes == AxisSet{}) return std::make_unique<DirectLevel>(matrix);
  return std::make_unique<SmoothedLevel>(std::move(matrix), axes, state);
}

SOLVER_ADVISOR_VECTORISED double find_max_magnitude(std::span<const double> values) {
  const double* const data = values.data();
  double max_magnitude = 0;
#pragma omp simd reduction(max : max_magnitude)
  for (std::size_t index = 0; index < values.size(); ++index)
    max_magnitude = std::max(max_magnitude, std::abs(data[index]));
  return max_magnitude;
}

// Returns the power of two that scales `magnitude` to about 2^`exponent`.
double compute_scale(double magnitude, int exponent) {
  constexpr int kMaxExponent = 1000;
  return std::isnormal(magnitude)
             ? std::ldexp(1, std::min(exponent - std::ilogb(magnitude), kMaxExponent))
             : 1;
}

// Returns a scale that keeps both a penalty on the diagonal and ordinary entries within the range
// of floats: it maps the largest entry of a typical row to 1, unless the penalty would overflow.
double compute_matrix_scale(const sparse::Matrix& matrix, const sparse::DistributedPart* part) {
  constexpr std::int64_t kSampleCount = 15;
  constexpr int kMaxScaledExponent = 110;
  std::vector<double> magnitudes;
  matrix.visit_view([&](const auto& rows) {
    for (std::int64_t sample = 0; sample < kSampleCount && rows.get_line_count() > 0; ++sample) {
      const std::int64_t row = (sample * 2654435761 + 12345) % rows.get_line_count();
      magnitudes.push_back(find_max_magnitude(
          rows.values.subspan(rows.begin(row), rows.end(row) - rows.begin(row))));
    }
  });
  std::erase(magnitudes, 0);
  std::ranges::sort(magnitudes);
  double typical_magnitude = magnitudes.empty() ? 0 : magnitudes[magnitudes.size() / 2];
  sparse::get_communicator(part).all_reduce_max_scalars(typical_magnitude);
  return std::min(compute_scale(typical_magnitude, 0),
                  compute_scale(part != nullptr ? part->max_magnitude : matrix.get_max_magnitude(),
                                kMaxScaledExponent));
}

}  // namespace

CycleParameters parse_cycle_parameters(const config::SolverConfig& config) {
  constexpr int kMaxSweepCount = 16;
  if (config.preconditioner != config::kGridMultigrid) {
    base::throw_error(base::ErrorCode::invalid_argument,
                      "the preconditioner is '{}', but the library itself implements only '{}'.",
                      base::make_excerpt(config.preconditioner), config::kGridMultigrid);
  }
  const config::Parameter* const sweeps = config.find_parameter("pc_advisor_grid_sweeps");
  const int sweep_count =
      sweeps == nullptr ? 1 : base::parse_number<int>(sweeps->value).value_or(0);
  if (sweep_count < 1 || sweep_count > kMaxSweepCount) {
    base::throw_error(base::ErrorCode::invalid_argument, "-{} is '{}', but must be from 1 to {}.",
                      sweeps->name, base::make_excerpt(sweeps->value), kMaxSweepCount);
  }
  const config::Parameter* const cycle = config.find_parameter("pc_advisor_grid_cycle");
  const std::string cycle_type = cycle == nullptr ? "v" : base::to_lower_case(cycle->value);
  if (cycle_type != "v" && cycle_type != "w") {
    base::throw_error(base::ErrorCode::invalid_argument, "-{} is '{}', but must be v or w.",
                      cycle->name, base::make_excerpt(cycle->value));
  }
  return {sweep_count, cycle_type == "w"};
}

struct GridMultigrid::Hierarchy {
  RowLayout layout;
  double matrix_scale;
  std::optional<GridArray> row_factors;
  GridArray b;
  GridArray x;
  std::unique_ptr<Level> finest_level;
};

GridMultigrid::GridMultigrid(const sparse::Matrix& matrix, const sparse::DistributedPart* part,
                             const config::ProblemContext& context,
                             const CycleParameters& parameters)
    : hierarchy_(std::make_unique<Hierarchy>(
          RowLayout(detect_grid(matrix, part, context), matrix.get_row_count(), part),
          compute_matrix_scale(matrix, part))) {
  const platform::ScopedFlushToZero flush_to_zero;
  auto& [layout, matrix_scale, row_factors, b, x, finest_level] = *hierarchy_;
  const Grid& grid = layout.get_grid();
  const sparse::Shape& shape = matrix.get_shape();
  const bool is_csr =
      shape.layout == sparse::Layout::by_rows && shape.storage == sparse::Storage::full;
  StencilMatrix stencil = assemble_stencil_matrix(is_csr ? matrix : sparse::to_csr_matrix(matrix),
                                                  part, layout, matrix_scale);
  row_factors = symmetrise_rows(stencil);

  // A large coarsest grid helps convection, and may cost as much as a few sweeps of the finest.
  SetupState state{parameters, 4 * static_cast<double>(count_nodes(grid.shape)) *
                                   static_cast<double>(stencil.couplings.size()) /
                                   grid.communicator.get_rank_count()};
  for (int axis = 0; axis < 3; ++axis)
    state.interval_lengths[axis].assign(grid.shape[axis] - (grid.is_periodic[axis] ? 0 : 1), 1);
  finest_level = make_level(std::move(stencil), state);
  for (GridArray* vector : {&b, &x}) *vector = GridArray(grid, layout.get_block_size());
}

GridMultigrid::~GridMultigrid() = default;

void GridMultigrid::apply_cycle(std::span<const double> residual, std::span<double> correction) {
  // The largest value is scaled above 1, because a penalty row makes the others much smaller.
  constexpr int kScaledExponent = 30;
  const platform::ScopedFlushToZero flush_to_zero;
  auto& [layout, matrix_scale, row_factors, b, x, finest_level] = *hierarchy_;
  double max_magnitude = find_max_magnitude(residual);
  layout.get_grid().communicator.all_reduce_max_scalars(max_magnitude);
  const double scale = compute_scale(max_magnitude, kScaledExponent);
  layout.load_vector(residual, scale, b);
  if (row_factors) scale_rows(layout.get_grid().get_local_box(), *row_factors, b);
  finest_level->solve_system(b, x, 1);
  layout.store_vector(x, matrix_scale / scale, correction);
}

}  // namespace solver_advisor::multigrid
