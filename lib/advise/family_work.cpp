#include "advise/family_work.hpp"

#include <algorithm>
#include <array>

#include "advise/air_work.hpp"
#include "advise/block_work.hpp"
#include "advise/grid_work.hpp"
#include "advise/p_multigrid_work.hpp"

namespace solver_advisor::advise {
namespace {

struct FamilyFormula {
  std::string_view id_prefix;
  WorkEstimate (*estimate_work)(const config::SolverConfig&, const features::Features&,
                                const config::ProblemContext&);
};

constexpr auto kFormulas = std::to_array<FamilyFormula>({
    {"air:", [](const auto&, const auto&, const auto&) { return kAirWork; }},
    {"edges:", estimate_block_work},
    {"grid:", estimate_grid_work},
    {"modes:", estimate_block_work},
    {"p-multigrid:", estimate_p_multigrid_work},
    {"schur:", estimate_block_work},
});

const FamilyFormula* find_formula(std::string_view id) {
  const auto* const found = std::ranges::find_if(
      kFormulas, [&](const FamilyFormula& formula) { return id.starts_with(formula.id_prefix); });
  return found == kFormulas.end() ? nullptr : found;
}

}  // namespace

bool has_work_formula(std::string_view id) { return find_formula(id) != nullptr; }

std::optional<WorkEstimate> estimate_work(const config::SolverConfig& config,
                                          const features::Features& features,
                                          const config::ProblemContext& context) {
  const FamilyFormula* const formula = find_formula(config.id);
  if (formula == nullptr) return std::nullopt;
  WorkEstimate work = formula->estimate_work(config, features, context);
  const double slowdown = estimate_saddle_point_slowdown(context);
  if (slowdown > 1 && config.get_family() != config::Family::field_split) {
    work.iteration_count *= slowdown;
    // The operator is indefinite, even if the preconditioning matrix is definite.
    work.breakdown_probability = std::max(work.breakdown_probability, 0.3);
  }
  return work;
}

}  // namespace solver_advisor::advise
