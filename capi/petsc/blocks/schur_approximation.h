/* Sparse approximations of the Schur complement S = C - B K^-1 B'. All functions are collective. */
#ifndef SOLVER_ADVISOR_PETSC_BLOCKS_SCHUR_APPROXIMATION_H
#define SOLVER_ADVISOR_PETSC_BLOCKS_SCHUR_APPROXIMATION_H

#include "blocks/extraction.h"

/* Creates -diag(K)^-1 B', where K is `primal_block`. */
PetscErrorCode create_scaled_gradient(Mat primal_block, const CouplingBlocks* coupling,
                                      Mat* scaled_gradient);

/* Creates L = C - B diag(K)^-1 B', which is close to S if K is like a mass matrix. */
PetscErrorCode create_laplacian(const CouplingBlocks* coupling, Mat scaled_gradient,
                                Mat* laplacian);

/* Creates a positive matrix with the diagonal of |L|, which is close to a multiple of S if K is
 * elliptic. It is diagonal, unless the block of `preconditioning_matrix` in `constraint_rows` is a
 * mass matrix other than C. `preconditioning_matrix` is AIJ or NULL. */
PetscErrorCode create_mass_approximation(const CouplingBlocks* coupling, Mat scaled_gradient,
                                         Mat preconditioning_matrix, IS constraint_rows, Mat* mass);

#endif
