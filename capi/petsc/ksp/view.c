#include "ksp/view.h"

#include <string.h>

#include "config_tree.h"

PetscErrorCode print_recommendation(PetscViewer viewer, const solver_advisor_ranking* ranking,
                                    int64_t position) {
  const char* id = nullptr;
  const char* options = nullptr;
  const char* reason = nullptr;
  PetscFunctionBeginUser;
  PetscCall(check_status(PETSC_COMM_SELF, solver_advisor_ranking_id(ranking, position, &id)));
  PetscCall(
      check_status(PETSC_COMM_SELF, solver_advisor_ranking_options(ranking, position, &options)));
  PetscCall(
      check_status(PETSC_COMM_SELF, solver_advisor_ranking_reason(ranking, position, &reason)));
  PetscCall(PetscViewerASCIIPrintf(viewer, "  choice: %s\n", id));
  PetscCall(PetscViewerASCIIPrintf(viewer, "  options: %s\n", options));
  PetscCall(PetscViewerASCIIPrintf(viewer, "  why: %s\n", reason));
  PetscFunctionReturn(0);
}

PetscErrorCode view_advisor(KSP ksp, PetscViewer viewer) {
  Backend* backend = get_backend(ksp);
  const solver_advisor_ranking* ranking = nullptr;
  int64_t position = 0;
  PetscBool is_ascii = PETSC_FALSE;
  PetscFunctionBeginUser;
  PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &is_ascii));
  if (!is_ascii) PetscFunctionReturn(0);
  if (!backend->adaptive_solver)
    PetscFunctionReturn(
        PetscViewerASCIIPrintf(viewer, "  the solver is selected at the first solve\n"));
  PetscCall(check_status(
      PETSC_COMM_SELF, solver_advisor_guard_choice(backend->adaptive_solver, &ranking, &position)));
  if (ranking) PetscCall(print_recommendation(viewer, ranking, position));
  if (backend->pinned_config)
    PetscCall(PetscViewerASCIIPrintf(viewer, "  pinned by -advisor_config: %s\n",
                                     get_config_options(backend->pinned_config)));
  if (backend->no_advice_reason)
    PetscCall(PetscViewerASCIIPrintf(viewer, "  no advice: %s\n", backend->no_advice_reason));
  if (backend->replaces_pc || !backend->pinned_config)
    PetscCall(PetscViewerASCIIPrintf(
        viewer, backend->replaces_pc
                    ? "  this KSP's PC forwards to the preconditioner of the solver below\n"
                    : "  the preconditioner is the application's\n"));
  PetscCall(PetscViewerASCIIPrintf(
      viewer, "  the last solve (solver, solve, iteration, action, candidate, reason):\n"));
  for (const char* line = backend->log.recent_lines; *line; line += strcspn(line, "\n") + 1)
    PetscCall(PetscViewerASCIIPrintf(viewer, "    %.*s\n", (int)strcspn(line, "\n"), line));
  if (!backend->active.pc) PetscFunctionReturn(0);
  PetscCall(PetscViewerASCIIPushTab(viewer));
  PetscCall(backend->active.krylov ? KSPView(backend->active.krylov, viewer)
                                   : PCView(backend->active.pc, viewer));
  PetscCall(PetscViewerASCIIPopTab(viewer));
  PetscFunctionReturn(0);
}
