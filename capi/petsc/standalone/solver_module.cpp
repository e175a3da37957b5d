// Implements solver.h with a KSP of the type KSPADVISOR.

#include <solver_advisor/petsc.h>

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <cmath>
#include <limits>
#include <map>
#include <string>

#include "base/error.hpp"
#include "base/text.hpp"
#include "linear_solver.hpp"
#include "petsc/ksp/solve_report.h"
#include "petsc/standalone/access.hpp"
#include "petsc/standalone/csr_matrix.hpp"

namespace solver_advisor::petsc {
namespace {

using capi::ModuleResult;
using KspHandle = PetscHandle<KSP, KSPDestroy>;
using OptionMap = std::map<std::string, std::string>;

// With this prefix, the options of the application's own solvers do not apply.
constexpr const char* kOptionsPrefix = "solver_advisor_";

// Leaves the options database unchanged.
void apply_option(KSP ksp, const std::string& name, const std::string& value) {
  const std::string key = base::format("-{}advisor_{}", kOptionsPrefix, name);
  PetscBool is_used = PETSC_FALSE;
  // PETSc parses numbers in the current locale.
  const locale_t c_locale = newlocale(LC_ALL_MASK, "C", nullptr);
  const locale_t application_locale = uselocale(c_locale);
  PetscErrorCode error = PetscOptionsSetValue(nullptr, key.c_str(), value.c_str());
  if (error == 0) error = KSPSetFromOptions(ksp);
  if (error == 0) error = PetscOptionsUsed(nullptr, key.c_str() + 1, &is_used);
  uselocale(application_locale);
  freelocale(c_locale);
  static_cast<void>(PetscOptionsClearValue(nullptr, key.c_str()));
  try {
    check_petsc(error);
  } catch (const PetscException& exception) {
    base::throw_error(base::ErrorCode::invalid_argument, "the option `{}` cannot be '{}': {}", name,
                      value, exception.what());
  }
  // Report-only mode would run PETSc's default solver without verification.
  if (is_used == PETSC_FALSE || base::to_lower_case(name) == "report_only")
    base::throw_error(base::ErrorCode::invalid_argument, "a solver has no option `{}`.", name);
}

KspHandle create_ksp(const OptionMap& options) {
  KspHandle ksp;
  check_petsc(KSPCreate(PETSC_COMM_SELF, ksp.get_address()));
  check_petsc(KSPSetOptionsPrefix(ksp.get(), kOptionsPrefix));
  check_petsc(KSPSetType(ksp.get(), KSPADVISOR));
  check_petsc(KSPSetFromOptions(ksp.get()));
  for (const auto& [name, value] : options) apply_option(ksp.get(), name, value);
  return ksp;
}

PetscHandle<Vec, VecDestroy> wrap_array(std::span<const double> values) {
  PetscHandle<Vec, VecDestroy> vector;
  check_petsc(VecCreateSeqWithArray(PETSC_COMM_SELF, 1, static_cast<PetscInt>(values.size()),
                                    values.data(), vector.get_address()));
  return vector;
}

class PetscSolver final : public capi::LinearSolver {
 public:
  // The caller must hold a PetscAccess.
  PetscSolver() : generation_(PetscAccess::get_generation()), ksp_(create_ksp({})) {}

  ~PetscSolver() override {
    const auto result = run_with_access([&] {
      const KspHandle destroyed_ksp = std::move(ksp_);
      matrix_.reset();
    });
    if (result) return;
    ksp_.release();
    if (matrix_) matrix_->abandon_mat();
  }

  ModuleResult<void> view_matrix(const sparse::Matrix& matrix) noexcept override {
    return run_with_access([&] { replace_matrix(std::make_unique<CsrMatrix>(matrix, true)); });
  }

  ModuleResult<void> copy_matrix(const sparse::Matrix& matrix) noexcept override {
    return run_with_access([&] {
      if (!matrix_ || !matrix_->update_values(matrix))
        replace_matrix(std::make_unique<CsrMatrix>(matrix, false));
    });
  }

  ModuleResult<void> copy_values(std::span<const double> values) noexcept override {
    return run_with_access([&] { matrix_->set_values(values); });
  }

  // A new KSP applies the options that are fixed after a solve, and a failure changes nothing.
  ModuleResult<void> set_option(const char* name, const char* value) noexcept override {
    return run_with_access([&] {
      OptionMap options = options_;
      options[name] = value;
      ksp_ = create_ksp(options);
      options_ = std::move(options);
    });
  }

  ModuleResult<capi::SolveSummary> solve_system(
      std::span<const double> b, std::span<double> x, bool has_guess,
      const capi::SolveTolerances& tolerances) noexcept override {
    return run_with_access([&] {
      const auto rhs = wrap_array(b);
      PetscReal rhs_norm = 0;
      check_petsc(VecNorm(rhs.get(), NORM_2, &rhs_norm));
      const double threshold = std::max(tolerances.rtol * rhs_norm, tolerances.atol);
      // Without a ranking, such a system would iterate to the limit.
      for (const PetscInt row : matrix_->get_zero_rows()) {
        if (std::abs(b[row]) <= threshold) continue;
        std::ranges::fill(x, 0);
        return capi::SolveSummary{
            .outcome = SOLVER_ADVISOR_INCONSISTENT,
            .relative_residual = 1,
            .reason = base::format(
                "the matrix row at offset {} is zero, but the right-hand side there is not", row)};
      }
      const SolveReport report =
          run_ksp(rhs.get(), wrap_array(x).get(), has_guess && rhs_norm > 0, tolerances);
      return capi::SolveSummary{report.outcome,
                                report.iteration_count,
                                report.residual_norm / (rhs_norm > 0 ? rhs_norm : 1),
                                report.config_id,
                                report.config_options,
                                report.reason};
    });
  }

 private:
  SolveReport run_ksp(Vec b, Vec x, bool has_guess, const capi::SolveTolerances& tolerances) {
    KSP ksp = ksp_.get();
    const auto max_iterations = static_cast<PetscInt>(
        std::min<std::int64_t>(tolerances.max_iterations, std::numeric_limits<PetscInt>::max()));
    check_petsc(KSPSetOperators(ksp, matrix_->get_mat(), matrix_->get_mat()));
    check_petsc(
        KSPSetTolerances(ksp, tolerances.rtol, tolerances.atol, PETSC_DEFAULT, max_iterations));
    check_petsc(KSPSetInitialGuessNonzero(ksp, has_guess ? PETSC_TRUE : PETSC_FALSE));
    check_petsc(KSPSolve(ksp, b, x));
    SolveReport report{};
    check_petsc(get_solve_report(ksp, &report));
    return report;
  }

  template <class Body>
  ModuleResult<std::invoke_result_t<Body>> run_with_access(const Body& body) noexcept {
    return capi::catch_module_exceptions([&] {
      const PetscAccess access(generation_);
      errno = 0;
      try {
        return body();
      } catch (const PetscException& exception) {
        if (exception.is_out_of_memory) throw std::bad_alloc();
        throw;
      }
    });
  }

  // The setup refers to the arrays of the previous matrix, so it is freed first.
  void replace_matrix(std::unique_ptr<CsrMatrix> matrix) {
    if (matrix_) check_petsc(KSPReset(ksp_.get()));
    matrix_ = std::move(matrix);
  }

  int generation_;
  OptionMap options_;
  std::unique_ptr<CsrMatrix> matrix_;
  KspHandle ksp_;
};

}  // namespace
}  // namespace solver_advisor::petsc

void solver_advisor::capi::solver_advisor_solver_module_open(
    ModuleResult<std::unique_ptr<LinearSolver>>& result) noexcept {
  result = catch_module_exceptions([]() -> std::unique_ptr<LinearSolver> {
    const petsc::PetscAccess access;
    return std::make_unique<petsc::PetscSolver>();
  });
}
