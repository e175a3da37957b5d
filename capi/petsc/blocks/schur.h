/* The preconditioner `advisor_schur`: the inverse of [K B'; 0 S] for a saddle-point matrix
 * [K B'; B C], with the Schur complement S = C - B K^-1 B'.
 *
 * The child `primal_` approximates K^-1. S^-1 is the sum of the terms of these children:
 * - `mass_` acts on the matrix of create_mass_approximation().
 * - `laplacian_` acts on that of create_laplacian(), and has the weight -pc_schur_laplacian_weight.
 * With both, this is an algebraic form of the Cahouet-Chabard preconditioner.
 *
 * -pc_schur_keep_coupling keeps the entries between the vector components in K. */
#ifndef SOLVER_ADVISOR_PETSC_BLOCKS_SCHUR_H
#define SOLVER_ADVISOR_PETSC_BLOCKS_SCHUR_H

#include "backend/build_context.h"

PetscErrorCode build_schur(const BuildContext* context, const solver_advisor_config* config, PC pc);

#endif
