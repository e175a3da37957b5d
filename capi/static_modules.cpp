// The static library contains the network and training modules, and loads nothing at run time.

#include "linear_solver.hpp"
#include "modules.hpp"

namespace solver_advisor::capi {

decltype(&solver_advisor_network_open) load_network_module() {
  return &solver_advisor_network_open;
}

decltype(&solver_advisor_training_run) load_training_module() {
  return &solver_advisor_training_run;
}

decltype(&solver_advisor_solver_module_open) load_solver_module() {
  base::throw_error(base::ErrorCode::job_failed,
                    "the static library cannot load PETSc. Link libsolver_advisor.so instead.");
}

}  // namespace solver_advisor::capi
