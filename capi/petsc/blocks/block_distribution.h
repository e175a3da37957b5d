/* Moves a BlockMatrix between ranks, and from and to PETSc's matrices. All functions are
 * collective. */
#ifndef SOLVER_ADVISOR_PETSC_BLOCKS_BLOCK_DISTRIBUTION_H
#define SOLVER_ADVISOR_PETSC_BLOCKS_BLOCK_DISTRIBUTION_H

#include <petscmat.h>
#include <petscsf.h>

#include "blocks/block_matrix.h"

/* The local rows of a square matrix. The columns of the owned nodes precede those of the ghosts. */
typedef struct {
  BlockMatrix blocks;
  /* Its roots are the owned nodes, and its leaves the ghosts. NULL for a MATSEQAIJ. */
  PetscSF ghost_exchange;
} NodalMatrix;

/* Uses the block size of `aij`. Each row's first block is the diagonal one. */
PetscErrorCode create_nodal_matrix(Mat aij, NodalMatrix* matrix);
PetscErrorCode destroy_nodal_matrix(NodalMatrix* matrix);

/* The global numbers of the nodes that a rank knows, of which the owned ones come first. */
typedef struct {
  MPI_Comm comm;
  PetscInt owned_count;
  PetscInt count;
  PetscInt* global_nodes;
} NodeNumbering;

/* Numbers the owned nodes by rank. Release `global_nodes` with PetscFree(). */
PetscErrorCode create_node_numbering(MPI_Comm comm, PetscInt owned_count, NodeNumbering* numbering);

/* Appends the rows of the ghosts of `matrix` to `rows`, which has one for each owned node.
 * `columns` numbers the columns of `rows`, and gains the new ones. */
PetscErrorCode append_ghost_rows(const NodalMatrix* matrix, BlockMatrix* rows,
                                 NodeNumbering* columns);

/* Creates the AIJ matrix that is the sum of `blocks` over the ranks. It reads `rows->count` rows.
 */
PetscErrorCode assemble_blocks(const BlockMatrix* blocks, const NodeNumbering* rows,
                               const NodeNumbering* columns, Mat* aij);

#endif
