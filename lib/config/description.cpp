#include "config/description.hpp"

#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "base/text.hpp"
#include "config/name_list.hpp"

namespace solver_advisor::config {
namespace {

struct Term {
  std::string_view petsc_name;
  std::string_view description;
};

constexpr auto kTerms = std::to_array<Term>({
    {"cg", "CG"},
    {"minres", "MINRES"},
    {"gmres", "GMRES"},
    {"fgmres", "flexible GMRES"},
    {"gcr", "GCR"},
    {"bcgs", "BiCGStab"},
    {"fbcgs", "flexible BiCGStab"},
    {"cgs", "CGS"},
    {"tfqmr", "TFQMR"},
    {"richardson", "Richardson iteration"},
    {"none", "no preconditioner"},
    {"jacobi", "diagonal scaling (Jacobi)"},
    {"sor", "SSOR"},
    {"ksp", "a polynomial preconditioner"},
    {"composite", "a composite preconditioner"},
    {"bjacobi", "block Jacobi"},
    {"asm", "additive Schwarz"},
    {"hypre", "algebraic multigrid (BoomerAMG)"},
    {"boomeramg", "algebraic multigrid (BoomerAMG)"},
    {"gamg", "aggregation multigrid (GAMG)"},
    {"mg", "geometric multigrid"},
    {"advisor_grid", "geometric multigrid on the structured grid"},
    {"advisor_p_multigrid", "p-multigrid"},
    {"fieldsplit", "a block preconditioner (field split)"},
    {"advisor_aggregation", "aggregation multigrid on the near-null modes"},
    {"advisor_ams", "the auxiliary-space Maxwell solver (AMS)"},
    {"advisor_schur", "a block preconditioner with an approximate Schur complement"},
    {"lu", "sparse LU"},
    {"cholesky", "sparse Cholesky or LDL^T"},
    {"cholmod", "CHOLMOD"},
    {"umfpack", "UMFPACK"},
    {"klu", "KLU"},
    {"mumps", "MUMPS"},
    {"superlu", "SuperLU"},
    {"superlu_dist", "SuperLU_DIST"},
    {"rcm", "reverse Cuthill-McKee"},
    {"nd", "nested dissection"},
    {"amd", "approximate minimum degree"},
    {"qmd", "minimum degree"},
});

std::string describe_term(std::string_view petsc_name) {
  const auto* const found = std::ranges::find(kTerms, petsc_name, &Term::petsc_name);
  return found == kTerms.end() ? base::to_printable(petsc_name) : std::string(found->description);
}

std::string describe_preconditioner(const SolverConfig& config) {
  const std::string& name = config.get_preconditioner_name();
  if (const SolverConfig& subdomain = config.get_subdomain_config(); &subdomain != &config) {
    return name == "redundant" ? describe_preconditioner(subdomain) + ", repeated on each rank"
                               : base::format("{} and {} on each subdomain", describe_term(name),
                                              describe_preconditioner(subdomain));
  }
  std::string text = describe_term(name);
  const std::string_view package = config.get_value("pc_factor_mat_solver_type");
  if (is_one_of(name, {"ilu", "icc"})) {
    text = name == "ilu" ? "ILU" : "incomplete Cholesky IC";
    const std::string_view levels = config.get_value("pc_factor_levels");
    text += package == "superlu" ? "T" : base::format("({})", levels.empty() ? "0" : levels);
  }
  if (!package.empty()) text += " by " + describe_term(package);
  if (const std::string_view ordering = config.get_value("pc_factor_mat_ordering_type");
      !ordering.empty())
    text += base::format(" in {} ordering", describe_term(ordering));
  return text;
}

}  // namespace

std::string describe_solver(const SolverConfig& config) {
  if (config.preconditioner.empty()) return base::to_printable(config.id);
  if (config.solver_class == SolverClass::direct) return describe_preconditioner(config);
  return base::format("{} with {}", describe_term(config.krylov_method),
                      describe_preconditioner(config));
}

}  // namespace solver_advisor::config
