#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "sparse/triplets.hpp"

// Bilinear finite element matrices on a grid of unit squares, with interleaved unknowns.
namespace solver_advisor::test {

struct ContinuumParameters {
  // The numbers of nodes.
  int width = 16;
  int height = 16;
  // With a pressure, the problem is stabilised Stokes flow in a channel. Without one, it is an
  // elastic cantilever that is clamped at x = 0.
  bool has_pressure = true;
  double viscosity = 1;
  // The factor of the velocity mass matrix.
  double inertia = 0;
  // The factor of the pressure rows.
  double constraint_sign = 1;
  // If this is not 0, the pressure block is this multiple of the mass matrix, as in a
  // preconditioning matrix.
  double pressure_mass = 0;
};

// Returns the two derivatives and the value of a corner's shape function at a Gauss point.
inline std::array<double, 3> evaluate_shape(int corner, int point) {
  const double x = 0.5 + (point % 2 == corner % 2 ? 1 : -1) / std::sqrt(12.0);
  const double y = 0.5 + (point / 2 == corner / 2 ? 1 : -1) / std::sqrt(12.0);
  return {corner % 2 == 1 ? y : -y, corner / 2 == 1 ? x : -x, x * y};
}

// Returns the element matrix's entry for two corners, and two fields of which 2 is the pressure.
inline double integrate_element_entry(const ContinuumParameters& parameters, int test_corner,
                                      int test_field, int trial_corner, int trial_field) {
  double sum = 0;
  for (int point = 0; point < 4; ++point) {
    const std::array v = evaluate_shape(test_corner, point);
    const std::array u = evaluate_shape(trial_corner, point);
    if (test_field == 2 && trial_field == 2) {
      sum += parameters.pressure_mass != 0 ? parameters.pressure_mass * u[2] * v[2]
                                           : (1.0 / 16 - u[2] * v[2]) / parameters.viscosity;
    } else if (test_field == 2 || trial_field == 2) {
      sum -= u[trial_field] * v[test_field];
    } else {
      sum += parameters.viscosity * u[test_field] * v[trial_field];
      if (test_field == trial_field)
        sum +=
            parameters.viscosity * (u[0] * v[0] + u[1] * v[1]) + parameters.inertia * u[2] * v[2];
    }
  }
  return sum / 4 * (test_field == 2 ? parameters.constraint_sign : 1);
}

inline sparse::Matrix make_continuum_matrix(const ContinuumParameters& parameters) {
  const int width = parameters.width;
  const int field_count = parameters.has_pressure ? 3 : 2;
  const int row_count = width * parameters.height * field_count;
  const auto is_fixed = [&](int row) {
    const int node = row / field_count;
    const bool is_wall = node < width || node / width == parameters.height - 1;
    return row % field_count < 2 && (node % width == 0 || (parameters.has_pressure && is_wall));
  };
  std::vector<sparse::Triplet> entries;
  for (int test = 0; test < 4 * field_count; ++test) {
    for (int trial = 0; trial < 4 * field_count; ++trial) {
      const double value =
          integrate_element_entry(parameters, test % 4, test / 4, trial % 4, trial / 4);
      for (int node = 0; node < width * (parameters.height - 1); ++node) {
        if (node % width == width - 1) continue;
        const auto get_row = [&](int index) {
          return (node + index % 2 + index % 4 / 2 * width) * field_count + index / 4;
        };
        if (test == trial || !(is_fixed(get_row(test)) || is_fixed(get_row(trial))))
          entries.push_back({get_row(test), get_row(trial), value});
      }
    }
  }
  return sparse::assemble_matrix(row_count, row_count, entries);
}

}  // namespace solver_advisor::test
