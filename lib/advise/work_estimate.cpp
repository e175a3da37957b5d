#include "advise/work_estimate.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace solver_advisor::advise {

// Two ranks take about 1 / 1.7 of the time. convert_log_costs() extrapolates beyond them.
double estimate_log_speed_up(const features::Features& features) {
  return 0.77 * std::log(std::fmax(1, features[features::Feature::ranks]));
}

double estimate_krylov_spmv_count(const config::SolverConfig& config,
                                  const features::Features& features, double iteration_count) {
  // An SpMV reads 12 bytes for each nonzero and 20 for each row; a vector has 8 for each row.
  const double vector_spmv_count = 8 / (12 * features[features::Feature::mean_row_nonzeros] + 20);
  if (config.krylov_method == "cg" || config.krylov_method == "fbcgs")
    return 1 + 14 * vector_spmv_count;
  const double restart =
      base::parse_number<double>(config.get_value("ksp_gmres_restart")).value_or(30);
  // Orthogonalisation reads the basis, whose mean size is half the restart length, twice.
  return 1 + (12 + std::min(iteration_count, restart)) * vector_spmv_count;
}

}  // namespace solver_advisor::advise
