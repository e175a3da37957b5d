#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/statistics.hpp"
#include "config/problem_context.hpp"
#include "config/requirements.hpp"
#include "features/hints.hpp"
#include "spmv/cost_parameters.hpp"

namespace solver_advisor::advise {

enum class Method { standard, paper, paper_advanced };

// The matrix structure that the application declares. All values but `unknown` imply symmetry.
enum class Structure { unknown, symmetric, definite, indefinite };

// Iteration counts are learnt for this tolerance, and scaled to others.
inline constexpr double kDefaultTolerance = 1e-8;

// A memory estimate times this must be within the limit, because running out of memory costs far
// more than a slower method.
inline constexpr double kMemoryLimitSafetyFactor = 1.5;

struct SolveParameters {
  double rtol = kDefaultTolerance;
  double right_hand_side_count = 1;
  // The limit applies to the solver's data, summed over all ranks.
  double memory_limit_bytes = base::kInfinity;
  int rank_count = 1;
  bool is_iterative_only = false;
  // Whether the caller can build the configurations that PETSc options cannot express.
  bool allows_builders = false;
  Structure structure = Structure::unknown;
  // If this is empty, times are estimated for the local machine.
  std::optional<spmv::SpmvCostParameters> spmv_costs;
};

// The application's constraints on a ranking. A setter throws on an invalid value, and then leaves
// the request unchanged.
class Request {
 public:
  // `names` are separated by spaces or commas.
  void set_packages(std::string_view names);
  void set_prefix(std::string_view prefix);
  // Both set the tolerance of the estimates; only the first adds -ksp_rtol to the options.
  void set_tolerance(double rtol);
  void set_ranking_tolerance(double rtol);
  void set_right_hand_side_count(std::int64_t count);
  void set_memory_limit(double bytes);
  void set_rank_count(int rank_count);
  void set_iterative_only(bool is_iterative_only) {
    parameters_.is_iterative_only = is_iterative_only;
  }
  void allow_builders(bool allows_builders) { parameters_.allows_builders = allows_builders; }
  void set_structure(std::string_view name);
  void set_spmv_costs(const std::optional<spmv::SpmvCostParameters>& spmv_costs) {
    parameters_.spmv_costs = spmv_costs;
  }
  void set_hint(std::string_view name, double value) { hints_.set_value(name, value); }
  void set_max_ranking_size(std::int64_t count);
  void set_method(std::string_view name);
  // Declares that an AdaptiveSolver verifies the solution, so the options need no scaled residual
  // test.
  void set_verified() { is_verified_ = true; }

  [[nodiscard]] config::Requirements get_packages() const { return packages_; }
  [[nodiscard]] const SolveParameters& get_parameters() const { return parameters_; }
  [[nodiscard]] const features::Hints& get_hints() const { return hints_; }
  [[nodiscard]] std::size_t get_max_ranking_size() const { return max_ranking_size_; }
  [[nodiscard]] Method get_method() const { return method_; }
  [[nodiscard]] bool is_verified() const { return is_verified_; }

  // Returns the PETSc options of `config` with this request's prefix, and its tolerance if
  // set_tolerance() was called.
  [[nodiscard]] std::string format_options(const config::SolverConfig& config) const;
  // Returns `context` with the rank count and the solve count of this request.
  [[nodiscard]] config::ProblemContext complete_context(config::ProblemContext context) const;
  // Returns the equivalent options of -ksp_type advisor, without the prefix, tolerance, ranks and
  // machine.
  [[nodiscard]] std::string to_advisor_options() const;

 private:
  config::Requirements packages_;
  std::string prefix_;
  std::string printed_tolerance_;
  SolveParameters parameters_;
  features::Hints hints_;
  std::size_t max_ranking_size_ = SIZE_MAX;
  Method method_ = Method::standard;
  bool is_verified_ = false;
};

}  // namespace solver_advisor::advise
