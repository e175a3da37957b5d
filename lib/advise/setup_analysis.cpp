#include "advise/setup_analysis.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "features/graph.hpp"
#include "features/stages.hpp"

namespace solver_advisor::advise {
namespace {

using features::FactorSize;
using enum features::Feature;

// These are the peak rates of one core, so that an analysis overrides only a clearly wrong
// estimate.
constexpr double kBlockedFlopRate = 40e9;
constexpr double kScalarFlopRate = 4e9;
constexpr double kUpdateRate = 1.5e9;
// Ordering and assembling fronts take at least this long for each row and each entry of the factor,
// in the fit of MUMPS's and CHOLMOD's training times to their fill.
constexpr double kBlockedRowSeconds = 0.5e-6;
constexpr double kBlockedEntrySeconds = 15e-9;
// An entry is a value and its index.
constexpr double kEntryBytes = 12;
// Below this row length, setup costs that are quadratic in the row length are negligible.
constexpr double kMinDenseRowLength = 500;

enum class Factorisation { none, incomplete, complete };
enum class Ordering { natural, cuthill_mckee, fill_reducing };

constexpr CostEstimate make_setup_cost(double seconds, double bytes) {
  return {.setup_seconds = seconds, .memory_bytes = bytes};
}

constexpr CostEstimate kZeroCost = make_setup_cost(0, 0);

Factorisation get_factorisation(const config::SolverConfig& config) {
  const std::string_view type = config.get_subdomain_config().preconditioner;
  if (type == "lu" || type == "cholesky") return Factorisation::complete;
  return type == "ilu" || type == "icc" ? Factorisation::incomplete : Factorisation::none;
}

Ordering get_ordering(const config::SolverConfig& config) {
  const std::string_view name = config.get_factor_value("mat_ordering_type");
  if (name == "natural" || (name.empty() && get_factorisation(config) != Factorisation::complete))
    return Ordering::natural;
  return name == "rcm" ? Ordering::cuthill_mckee : Ordering::fill_reducing;
}

// Returns whether the factorisation works on dense blocks with level-3 BLAS.
bool is_blocked(const config::SolverConfig& config) {
  const std::string_view package = config.get_factor_value("mat_solver_type");
  return !package.empty() && package != "petsc" && package != "klu" &&
         config.get_value("mat_cholmod_factor") != "simplicial";
}

// With fill levels, each update can create an entry.
CostEstimate estimate_update_cost(double update_count, bool creates_entries) {
  return make_setup_cost(update_count / kUpdateRate,
                         creates_entries ? kEntryBytes * update_count : 0);
}

bool has_fill_levels(const config::SolverConfig& config) {
  return !config.get_factor_value("levels").empty();
}

}  // namespace

CostEstimate SetupAnalysis::estimate_factorisation_cost(const config::SolverConfig& config,
                                                        const FactorSize& size) const {
  const double triangle_count = config.get_subdomain_config().preconditioner == "lu" ? 2 : 1;
  CostEstimate cost = make_setup_cost(triangle_count * size.flop_count / kScalarFlopRate,
                                      triangle_count * size.entry_count * kEntryBytes);
  if (is_blocked(config)) {
    // Supernodes share their indices, and the largest front is held besides the factor.
    cost =
        make_setup_cost(cost.setup_seconds * kScalarFlopRate / kBlockedFlopRate,
                        sizeof(double) * triangle_count *
                            (size.entry_count + size.max_column_count * size.max_column_count / 2));
  }
  if (config.preconditioner == "redundant")
    return make_setup_cost(cost.setup_seconds, rank_count_ * cost.memory_bytes);
  if (config.solver_class == config::SolverClass::direct)
    return make_setup_cost(cost.setup_seconds / rank_count_, cost.memory_bytes);
  const double block_count =
      base::parse_number<double>(config.get_value("pc_bjacobi_blocks")).value_or(rank_count_);
  return make_setup_cost(cost.setup_seconds / (block_count * block_count),
                         cost.memory_bytes / block_count);
}

features::Preprocessing SetupAnalysis::get_preprocessing(const config::SolverConfig& config) const {
  using enum features::Preprocessing;
  // A nearly symmetric pattern gains little, and then one analysis serves all solvers.
  if (features_[pattern_symmetry] > 0.9) return none;
  const std::string_view package = config.get_factor_value("mat_solver_type");
  if (package == "umfpack" || config.get_value("mat_klu_use_btf") == "1")
    return matching_and_singletons;
  return is_blocked(config) ? matching : none;
}

// The factor stays within the band, and within the levels of a breadth-first ordering.
FactorSize SetupAnalysis::bound_factor_size(bool is_reordered) const {
  const double band = 1 + std::max(features_[lower_bandwidth], features_[upper_bandwidth]);
  const FactorSize band_bound{features_[rows] * band, features_[rows] * band * band, band};
  if (!is_reordered || std::isnan(features_[level_work])) return band_bound;
  const FactorSize level_bound{features_[level_fill] * features_[nonzeros],
                               features_[level_work] * features_[nonzeros],
                               features_[widest_level]};
  return level_bound.flop_count < band_bound.flop_count ? level_bound : band_bound;
}

CostEstimate SetupAnalysis::estimate_worst_case(const config::SolverConfig& config) const {
  const Factorisation factorisation = get_factorisation(config);
  const Ordering ordering = get_ordering(config);
  if (factorisation == Factorisation::incomplete && ordering == Ordering::natural &&
      !incomplete_update_count_ && features_[max_row_nonzeros] >= kMinDenseRowLength)
    return estimate_update_cost(features_[max_row_nonzeros] * features_[nonzeros],
                                has_fill_levels(config));
  if (factorisation != Factorisation::complete || fills_.contains(get_preprocessing(config)))
    return kZeroCost;
  FactorSize size = bound_factor_size(ordering != Ordering::natural);
  if (ordering == Ordering::fill_reducing) {
    // Nested dissection of a mesh takes about 20 w^3 flops and 20 w^2 entries for a separator of w
    // vertices. The second terms limit the error on graphs other than meshes.
    const double mesh_entry_count = 20 * size.max_column_count * size.max_column_count;
    size.entry_count = std::clamp(mesh_entry_count, size.entry_count / 4, size.entry_count);
    size.flop_count =
        std::clamp(mesh_entry_count * size.max_column_count, size.flop_count / 16, size.flop_count);
  }
  return estimate_factorisation_cost(config, size);
}

bool SetupAnalysis::can_exceed(const config::SolverConfig& config,
                               const SetupLimits& limits) const {
  const CostEstimate worst_case = estimate_worst_case(config);
  return worst_case.setup_seconds > limits.max_seconds ||
         worst_case.memory_bytes > limits.max_bytes;
}

void SetupAnalysis::analyse_pattern(const sparse::Matrix& matrix,
                                    const sparse::DistributedPart* part,
                                    const config::SolverConfig& config, const SetupLimits& limits) {
  if (get_factorisation(config) == Factorisation::incomplete) {
    incomplete_update_count_ = features::count_incomplete_updates(matrix, part);
    return;
  }
  const base::Communicator communicator = sparse::get_communicator(part);
  // One rank's block does not determine the levels of a distributed graph.
  if (communicator.get_rank_count() == 1 && std::isnan(features_[level_work]))
    features::add_graph_features(features::make_graph(matrix, features_), features_);
  if (!communicator.broadcast_from_root(can_exceed(config, limits))) return;
  const features::Preprocessing preprocessing = get_preprocessing(config);
  fills_[preprocessing] = features::analyse_fill(matrix, part, preprocessing);
}

CostEstimate SetupAnalysis::get_cost(const config::SolverConfig& config) const {
  const double row_length = features_[max_row_nonzeros];
  if (fills_.empty() && row_length < kMinDenseRowLength) return kZeroCost;
  // Squaring the graph or smoothing the prolongator turns a dense row into a dense block.
  if (config.preconditioner == "gamg") return estimate_update_cost(row_length * row_length, true);
  const Factorisation factorisation = get_factorisation(config);
  const Ordering ordering = get_ordering(config);
  if (factorisation == Factorisation::incomplete) {
    if (ordering == Ordering::natural)
      return estimate_update_cost(incomplete_update_count_.value_or(0), has_fill_levels(config));
    // PETSc's orderings move a dense row to the end only if its column is dense too.
    const bool can_create_dense_fill = has_fill_levels(config) && features_[pattern_symmetry] < 1;
    return estimate_update_cost(can_create_dense_fill ? row_length * row_length : 0, true);
  }
  const auto found = fills_.find(get_preprocessing(config));
  if (factorisation == Factorisation::none || found == fills_.end()) return kZeroCost;
  const features::FillAnalysis& fill = found->second;
  if (ordering == Ordering::natural) return estimate_factorisation_cost(config, fill.natural);
  const FactorSize level_bound = bound_factor_size(true);
  const bool is_level_bound = ordering == Ordering::cuthill_mckee &&
                              level_bound.flop_count > fill.minimum_degree.flop_count;
  const FactorSize& size = is_level_bound ? level_bound : fill.minimum_degree;
  CostEstimate cost = estimate_factorisation_cost(config, size);
  if (is_blocked(config)) {
    cost.setup_seconds +=
        (kBlockedRowSeconds * features_[rows] + kBlockedEntrySeconds * size.entry_count) /
        std::sqrt(rank_count_);
  }
  return cost;
}

}  // namespace solver_advisor::advise
