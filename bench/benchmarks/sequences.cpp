// Times -ksp_type advisor on sequences of related systems. The baselines are all applicable
// candidates, each rebuilt at every time step.

#include <solver_advisor/petsc.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <numbers>

#include "advise/applicability_filter.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "config/safeguards.hpp"
#include "dataset/measurement.hpp"
#include "features/extract.hpp"
#include "petsc/packages.h"
#include "petsc/petsc_system.hpp"
#include "solve/solution_verifier.hpp"
#include "sparse/residual.hpp"
#include "sparse/triplets.hpp"

namespace solver_advisor::bench {
namespace {

using worker::check_petsc;
constexpr double kTolerance = 1e-8;

// Describes implicit time steps of convection-diffusion. A Gaussian conductivity peak and the
// velocity each complete one revolution as `time` goes from 0 to 1.
struct Problem {
  const char* name;
  int dimension_count;
  int grid_size;
  double contrast;
  double speed;

  [[nodiscard]] sparse::Matrix assemble_matrix(double time) const {
    const double angle = 2 * std::numbers::pi * time;
    const std::array<int, 3> strides{1, grid_size, grid_size * grid_size};
    const std::array<double, 3> velocity{speed * std::cos(angle), speed * std::sin(angle), 0};
    const int row_count =
        dimension_count == 2 ? grid_size * grid_size : grid_size * grid_size * grid_size;
    const auto compute_conductivity = [&](int node) {
      const double x = (node % grid_size + 0.5) / grid_size - 0.5 - 0.25 * std::cos(angle);
      const double y =
          (node / grid_size % grid_size + 0.5) / grid_size - 0.5 - 0.25 * std::sin(angle);
      return 1 + contrast * std::exp(-40 * (x * x + y * y));
    };
    std::vector<sparse::Triplet> entries;
    for (int node = 0; node < row_count; ++node) {
      entries.push_back({node, node, 10.0 / (grid_size * grid_size)});
      for (int axis = 0; axis < dimension_count; ++axis) {
        if (node / strides[axis] % grid_size == 0) continue;
        const int neighbour = node - strides[axis];
        const double face_conductivity =
            (compute_conductivity(node) + compute_conductivity(neighbour)) / 2;
        const double inflow_coefficient = face_conductivity + std::max(0.0, velocity[axis]);
        const double outflow_coefficient = face_conductivity + std::max(0.0, -velocity[axis]);
        entries.insert(entries.end(), {{node, node, inflow_coefficient},
                                       {node, neighbour, -inflow_coefficient},
                                       {neighbour, neighbour, outflow_coefficient},
                                       {neighbour, node, -outflow_coefficient}});
      }
    }
    return sparse::assemble_matrix(row_count, row_count, entries);
  }
};

// Returns the seconds inside KSPSolve(), or infinity if a solution fails verification or the
// time exceeds `timeout_seconds`.
double time_sequence(const std::vector<sparse::Matrix>& matrices, const std::string& options,
                     double timeout_seconds) {
  worker::PetscSystem system(matrices.front().get_csr_view());
  worker::PetscHandle<KSP, KSPDestroy> ksp;
  check_petsc(PetscOptionsClear(nullptr));
  check_petsc(PetscOptionsInsertString(nullptr, options.c_str()));
  check_petsc(KSPCreate(PETSC_COMM_SELF, ksp.get_address()));
  check_petsc(KSPSetOperators(ksp.get(), system.get_matrix(), system.get_matrix()));
  check_petsc(KSPSetTolerances(ksp.get(), kTolerance, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT));
  check_petsc(KSPSetFromOptions(ksp.get()));
  double seconds = 0;
  for (std::size_t step = 0; step < matrices.size(); ++step) {
    const sparse::ResidualEvaluator evaluator(matrices[step]);
    const std::vector<double> b = evaluator.make_random_rhs(step);
    system.set_values(matrices[step].get_csr_view().values, b);
    const base::Stopwatch stopwatch;
    check_petsc(KSPSolve(ksp.get(), system.get_b(), system.get_x()));
    seconds += stopwatch.get_elapsed_seconds();
    // A candidate is stopped early once it exceeds twice its prorated timeout.
    const double timeout_fraction =
        std::min(1.0, 2 * static_cast<double>(step + 2) / static_cast<double>(matrices.size()));
    if (seconds > timeout_fraction * timeout_seconds ||
        !solve::SolutionVerifier(matrices[step])
             .verify_solution(b, system.get_x_values(),
                              dataset::kResidualToleranceFactor * kTolerance))
      return base::kInfinity;
  }
  return seconds;
}

void compare_solvers(const Problem& problem, int step_count) {
  std::vector<sparse::Matrix> matrices;
  matrices.reserve(step_count);
  for (int step = 0; step < step_count; ++step)
    matrices.push_back(problem.assemble_matrix(static_cast<double>(step) / step_count));
  advise::Request request;
  request.set_packages(solver_advisor_petsc_packages);
  const features::Features features =
      features::extract_features(matrices.front(), features::Stage::graph);
  const advise::ApplicabilityFilter filter(features, request);
  double best_seconds = base::kInfinity;
  std::string best_id;
  for (const config::CatalogueEntry& candidate : config::get_built_in_catalogue()) {
    const double seconds =
        filter.accepts(candidate)
            ? time_sequence(matrices, config::bound_factor_shifts(candidate.options), best_seconds)
            : base::kInfinity;
    if (seconds < best_seconds) std::tie(best_seconds, best_id) = std::pair(seconds, candidate.id);
  }
  const double advisor_seconds = time_sequence(matrices, "-ksp_type advisor", base::kInfinity);
  const double learning_seconds =
      time_sequence(matrices, "-ksp_type advisor -advisor_learn", base::kInfinity);
  base::print("| {} | {} | {:.2f} s ({}) | {:.2f} s ({:.2f} x) | {:.2f} s ({:.2f} x) |\n",
              problem.name, matrices.front().get_row_count(), best_seconds, best_id,
              advisor_seconds, best_seconds / advisor_seconds, learning_seconds,
              best_seconds / learning_seconds);
  std::fflush(stdout);
}

}  // namespace
}  // namespace solver_advisor::bench

int main(int argc, char** argv) try {
  using namespace solver_advisor;
  const int step_count = argc > 1 ? base::parse_number<int>(argv[1]).value_or(0) : 200;
  const int grid_size = argc > 2 ? base::parse_number<int>(argv[2]).value_or(0) : 130;
  if (step_count < 1 || grid_size < 5)
    throw std::invalid_argument("usage: sequences [STEP_COUNT >= 1 [GRID_SIZE >= 5]]");
  const auto grid_size_3d = static_cast<int>(1.1 * std::cbrt(grid_size * grid_size));
  worker::initialise_petsc();
  worker::check_petsc(solver_advisor_petsc_register());
  base::print(
      "| {} steps | rows | best fixed candidate | advisor | with -advisor_learn "
      "|\n|---|--:|--:|--:|--:|\n",
      step_count);
  for (const bench::Problem& problem :
       {bench::Problem{"2D, conductivity 1 to 2", 2, grid_size, 1, 0},
        {"2D, conductivity 1 to 100", 2, grid_size, 99, 0},
        {"2D, rotating velocity", 2, grid_size, 1, 0.5},
        {"3D, conductivity 1 to 10", 3, grid_size_3d, 9, 0},
        {"3D, conductivity 1 to 2", 3, grid_size_3d, 1, 0}})
    bench::compare_solvers(problem, step_count);
  return PetscFinalize() != 0 ? 1 : 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
