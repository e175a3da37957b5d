#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/communicator.hpp"
#include "base/simd.hpp"
#include "base/statistics.hpp"
#include "platform/scratch_vector.hpp"

// These functions operate on the local rows of a distributed vector.
namespace solver_advisor::solve {

using Vector = platform::ScratchVector<double>;

// This function is collective, so that an allocation failure throws on every rank.
inline Vector allocate_vector(const base::Communicator& communicator, std::size_t row_count) {
  Vector vector;
  communicator.run_and_propagate_error([&] { vector.resize(row_count); });
  return vector;
}

// Fills a solver's output with NaN, so that the next reduction reports its breakdown to all ranks.
inline void mark_breakdown(Vector& vector) { std::ranges::fill(vector, base::kUnknown); }

// Fills `vector` with pseudorandom signs and magnitudes from 0.5 to 1.5. They make cancellation
// unlikely, so that a product with `vector` estimates the magnitude of each row.
SOLVER_ADVISOR_VECTORISED inline void fill_probe(Vector& vector, std::uint32_t seed) {
  double* const values = vector.data();
#pragma omp simd
  for (std::size_t row = 0; row < vector.size(); ++row) {
    // The hash is the finaliser of MurmurHash3.
    std::uint32_t bits = static_cast<std::uint32_t>(row) + 0x9e3779b9U * (seed + 1);
    bits = (bits ^ (bits >> 16U)) * 0x85ebca6bU;
    bits = (bits ^ (bits >> 13U)) * 0xc2b2ae35U;
    const double uniform = 0x1p-31 * static_cast<std::int32_t>(bits ^ (bits >> 16U));
    values[row] = uniform + (uniform < 0 ? -0.5 : 0.5);
  }
}

SOLVER_ADVISOR_VECTORISED inline double compute_dot_product(std::span<const double> left,
                                                            std::span<const double> right) {
  const double* const first = left.data();
  const double* const second = right.data();
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t row = 0; row < left.size(); ++row) sum += first[row] * second[row];
  return sum;
}

// Computes sum = x + factor * y. `sum` may alias `x` or `y`.
SOLVER_ADVISOR_VECTORISED inline void add_scaled(std::span<double> sum, const double* x,
                                                 double factor, const double* y) {
  double* const result = sum.data();
#pragma omp simd
  for (std::size_t row = 0; row < sum.size(); ++row) result[row] = x[row] + factor * y[row];
}

}  // namespace solver_advisor::solve
