#include "systems.h"

#include <petscdmda.h>
#include <stdlib.h>
#include <string.h>

static double compute_conductivity(MatStencil node, PetscInt size) {
  return exp(sin(7.0 * node.i / size) * cos((5.0 * node.j + 3.0 * node.k) / size));
}

static PetscErrorCode set_diffusion_row(Mat matrix, MatStencil node, int dimension, PetscInt size) {
  double diagonal = 0;
  PetscFunctionBeginUser;
  for (int side = 0; side < 2 * dimension; ++side) {
    MatStencil neighbour = node;
    PetscInt* const coordinates[] = {&neighbour.i, &neighbour.j, &neighbour.k};
    const PetscInt coordinate = *coordinates[side / 2] += side % 2 == 0 ? -1 : 1;
    const double entry = -compute_conductivity(node, size) - compute_conductivity(neighbour, size);
    diagonal -= entry;
    if (coordinate >= 0 && coordinate < size)
      PetscCall(MatSetValuesStencil(matrix, 1, &node, 1, &neighbour, &entry, INSERT_VALUES));
  }
  PetscCall(MatSetValuesStencil(matrix, 1, &node, 1, &node, &diagonal, INSERT_VALUES));
  PetscFunctionReturn(0);
}

static PetscErrorCode create_diffusion(int dimension, PetscInt size, Mat* matrix, DM* grid) {
  DMDALocalInfo box;
  PetscFunctionBeginUser;
  PetscCall(DMDACreate(PETSC_COMM_WORLD, grid));
  PetscCall(DMSetDimension(*grid, dimension));
  PetscCall(DMDASetSizes(*grid, size, size, dimension == 3 ? size : 1));
  PetscCall(DMDASetDof(*grid, 1));
  PetscCall(DMDASetStencilType(*grid, DMDA_STENCIL_STAR));
  PetscCall(DMDASetStencilWidth(*grid, 1));
  PetscCall(DMSetUp(*grid));
  PetscCall(DMCreateMatrix(*grid, matrix));
  PetscCall(DMDAGetLocalInfo(*grid, &box));
  for (PetscInt index = 0; index < box.xm * box.ym * box.zm; ++index) {
    const MatStencil node = {.i = box.xs + index % box.xm,
                             .j = box.ys + index / box.xm % box.ym,
                             .k = box.zs + index / box.xm / box.ym};
    PetscCall(set_diffusion_row(*matrix, node, dimension, size));
  }
  PetscCall(MatAssemblyBegin(*matrix, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(*matrix, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(0);
}

static PetscErrorCode load_matrix(MPI_Comm communicator, const char* path, Mat* matrix) {
  PetscViewer viewer = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PetscViewerBinaryOpen(communicator, path, FILE_MODE_READ, &viewer));
  PetscCall(MatCreate(communicator, matrix));
  PetscCall(MatLoad(*matrix, viewer));
  PetscCall(PetscViewerDestroy(&viewer));
  PetscFunctionReturn(0);
}

/* Runs on one rank, because parallel partitioners poll, which is slow on a shared core. */
static PetscErrorCode partition_file(const char* path, int part_count, PetscInt* row_parts) {
  Mat matrix = nullptr;
  Mat graph = nullptr;
  MatPartitioning partitioning = nullptr;
  IS parts = nullptr;
  const PetscInt* indices = nullptr;
  PetscInt row_count = 0;
  PetscFunctionBeginUser;
  PetscCall(load_matrix(PETSC_COMM_SELF, path, &matrix));
  PetscCall(MatTranspose(matrix, MAT_INITIAL_MATRIX, &graph));
  PetscCall(MatAXPY(graph, 1, matrix, DIFFERENT_NONZERO_PATTERN));
  PetscCall(MatPartitioningCreate(PETSC_COMM_SELF, &partitioning));
  PetscCall(MatPartitioningSetAdjacency(partitioning, graph));
  PetscCall(MatPartitioningSetType(partitioning, MATPARTITIONINGPTSCOTCH));
  PetscCall(MatPartitioningSetNParts(partitioning, part_count));
  PetscCall(MatPartitioningApply(partitioning, &parts));
  PetscCall(ISGetSize(parts, &row_count));
  PetscCall(ISGetIndices(parts, &indices));
  PetscCall(PetscArraycpy(row_parts, indices, row_count));
  PetscCall(ISRestoreIndices(parts, &indices));
  PetscCall(ISDestroy(&parts));
  PetscCall(MatPartitioningDestroy(&partitioning));
  PetscCall(MatDestroy(&graph));
  PetscCall(MatDestroy(&matrix));
  PetscFunctionReturn(0);
}

static PetscErrorCode load_partitioned_matrix(const char* path, Mat* matrix) {
  Mat loaded = nullptr;
  IS rows = nullptr;
  PetscInt* indices = nullptr;
  PetscInt row_count = 0;
  PetscInt local_row_count = 0;
  int rank = 0;
  int rank_count = 0;
  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &rank_count));
  PetscCall(load_matrix(PETSC_COMM_WORLD, path, &loaded));
  PetscCall(MatGetSize(loaded, &row_count, nullptr));
  PetscCall(PetscCalloc1(row_count, &indices));
  if (rank == 0 && rank_count > 1) PetscCall(partition_file(path, rank_count, indices));
  PetscCallMPI(MPI_Bcast(indices, (int)row_count, MPIU_INT, 0, PETSC_COMM_WORLD));
  for (PetscInt row = 0; row < row_count; ++row)
    if (indices[row] == rank) indices[local_row_count++] = row;
  PetscCall(ISCreateGeneral(PETSC_COMM_WORLD, local_row_count, indices, PETSC_OWN_POINTER, &rows));
  PetscCall(MatCreateSubMatrix(loaded, rows, rows, MAT_INITIAL_MATRIX, matrix));
  PetscCall(ISDestroy(&rows));
  PetscCall(MatDestroy(&loaded));
  PetscFunctionReturn(0);
}

PetscErrorCode create_system(const char* name, Mat* matrix, DM* grid) {
  *grid = nullptr;
  if (strncmp(name, "2d:", 3) != 0 && strncmp(name, "3d:", 3) != 0)
    return load_partitioned_matrix(name, matrix);
  return create_diffusion(name[0] - '0', (PetscInt)strtol(name + 3, nullptr, 10), matrix, grid);
}
