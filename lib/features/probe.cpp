#include <algorithm>
#include <cmath>
#include <utility>

#include "base/random.hpp"
#include "base/simd.hpp"
#include "features/stages.hpp"

// Runs a few iterations of Orthomin(1) on B = S A S, the matrix scaled to a unit diagonal. For
// symmetric A this is the conjugate residual method. Only the residual r is needed, so x is not
// computed.
namespace solver_advisor::features {
namespace {

struct OrthominState {
  platform::ScratchVector<double> scales;
  // These hold S r and A S r.
  platform::ScratchVector<double> input;
  platform::ScratchVector<double> output;
  platform::ScratchVector<double> residual;
  // This holds B p, where p is the search direction.
  platform::ScratchVector<double> bp;
  double residual_norm_squared = 0;
  double bp_norm_squared = 1;
};

OrthominState make_initial_state(const MatrixStatistics& statistics) {
  const std::size_t row_count = statistics.diagonal.size();
  OrthominState state{
      statistics.diagonal, statistics.row_sums, platform::ScratchVector<double>(row_count),
      platform::ScratchVector<double>(row_count), platform::ScratchVector<double>(row_count)};
  base::Random random(1);
  for (double& entry : state.residual) entry = random.draw_uniform();
  double* const scales = state.scales.data();
  double* const input = state.input.data();
  const double* const residual = state.residual.data();
  double square_sum = 0;
#pragma omp simd reduction(+ : square_sum)
  for (std::size_t row = 0; row < row_count; ++row) {
    scales[row] = compute_equilibration_scale(scales[row], input[row]);
    input[row] = scales[row] * residual[row];
    square_sum += residual[row] * residual[row];
  }
  state.residual_norm_squared = square_sum;
  return state;
}

// Returns r'Br for the residual before the iteration, or NaN on breakdown.
SOLVER_ADVISOR_VECTORISED double run_iteration(const sparse::Matrix& matrix, OrthominState& state) {
  sparse::multiply_vector(matrix, state.input, state.output);
  const std::size_t row_count = state.scales.size();
  const double* const scales = state.scales.data();
  const double* const output = state.output.data();
  double* const input = state.input.data();
  double* const residual = state.residual.data();
  double* const bp = state.bp.data();

  double br_dot_r = 0;
  double br_dot_bp = 0;
  double br_norm_squared = 0;
#pragma omp simd reduction(+ : br_dot_r, br_dot_bp, br_norm_squared)
  for (std::size_t row = 0; row < row_count; ++row) {
    const double br = scales[row] * output[row];
    br_dot_r += br * residual[row];
    br_dot_bp += br * bp[row];
    br_norm_squared += br * br;
  }
  const double beta = br_dot_bp / state.bp_norm_squared;
  state.bp_norm_squared = br_norm_squared - beta * br_dot_bp;
  if (!(state.bp_norm_squared > 1e-10 * br_norm_squared && std::isfinite(br_norm_squared)))
    return base::kUnknown;

  const double alpha = br_dot_r / state.bp_norm_squared;
  double square_sum = 0;
#pragma omp simd reduction(+ : square_sum)
  for (std::size_t row = 0; row < row_count; ++row) {
    bp[row] = scales[row] * output[row] - beta * bp[row];
    residual[row] -= alpha * bp[row];
    input[row] = scales[row] * residual[row];
    square_sum += residual[row] * residual[row];
  }
  state.residual_norm_squared = square_sum;
  return br_dot_r;
}

}  // namespace

void add_probe_features(const sparse::Matrix& matrix, const MatrixStatistics& statistics,
                        Features& features) {
  using enum Feature;
  constexpr int kIterationCount = 6;
  constexpr int kEarlyIterationCount = 2;
  constexpr double kMaxDigits = 10;
  const double sign = get_diagonal_sign(features);
  OrthominState state = make_initial_state(statistics);
  const double initial_norm_squared = state.residual_norm_squared;
  for (const Feature feature :
       {early_reduction, probe_reduction, final_rate, least_rayleigh, greatest_rayleigh}) {
    features[feature] = 0;
  }
  for (int iteration = 0; iteration < kIterationCount && features[probe_reduction] < kMaxDigits;
       ++iteration) {
    const double square_sum = state.residual_norm_squared;
    const double rayleigh_quotient = sign * run_iteration(matrix, state) / square_sum;
    if (std::isnan(rayleigh_quotient)) break;
    const double digits =
        std::min(kMaxDigits, std::log10(initial_norm_squared / state.residual_norm_squared) / 2);
    features[final_rate] = digits - std::exchange(features[probe_reduction], digits);
    if (iteration < kEarlyIterationCount) features[early_reduction] = digits;
    features[least_rayleigh] =
        iteration == 0 ? rayleigh_quotient : std::min(features[least_rayleigh], rayleigh_quotient);
    features[greatest_rayleigh] = iteration == 0
                                      ? rayleigh_quotient
                                      : std::max(features[greatest_rayleigh], rayleigh_quotient);
  }
}

}  // namespace solver_advisor::features
