#include "elements.h"

#include <math.h>
#include <petscdmplex.h>
#include <petscfe.h>

enum { MAX_VERTEX_COUNT = 8 };

/* An unknown of the reference cell, whose coordinates are between -1 and 1. */
typedef struct {
  const PetscReal* point;
  PetscInt component;
  bool is_vertex;
  /* Its row of the interpolation. The columns are indices of the reference cell's unknowns. */
  PetscInt entry_count;
  PetscInt columns[MAX_VERTEX_COUNT];
  PetscScalar weights[MAX_VERTEX_COUNT];
} CellUnknown;

typedef struct {
  PetscInt dimension;
  PetscInt vertex_count;
  PetscInt component_count;
  PetscInt unknown_count;
  CellUnknown* unknowns;
} ReferenceCell;

static PetscErrorCode get_dual_space(DM dm, PetscDualSpace* space) {
  PetscObject field = nullptr;
  PetscClassId class_id = 0;
  PetscFunctionBeginUser;
  *space = nullptr;
  PetscCall(DMGetField(dm, 0, nullptr, &field));
  if (field) PetscCall(PetscObjectGetClassId(field, &class_id));
  if (field && class_id == PETSCFE_CLASSID) PetscCall(PetscFEGetDualSpace((PetscFE)field, space));
  PetscFunctionReturn(0);
}

static PetscErrorCode read_cell_shape(PetscDualSpace space, ReferenceCell* cell) {
  DM cell_dm = nullptr;
  PetscInt first_vertex = 0;
  PetscInt end_vertex = 0;
  PetscFunctionBeginUser;
  PetscCall(PetscDualSpaceGetDM(space, &cell_dm));
  PetscCall(DMGetDimension(cell_dm, &cell->dimension));
  PetscCall(DMPlexGetDepthStratum(cell_dm, 0, &first_vertex, &end_vertex));
  PetscCall(PetscDualSpaceGetDimension(space, &cell->unknown_count));
  PetscCall(PetscDualSpaceGetNumComponents(space, &cell->component_count));
  cell->vertex_count = end_vertex - first_vertex;
  PetscFunctionReturn(0);
}

static bool is_simplex(const ReferenceCell* cell) {
  return cell->vertex_count == cell->dimension + 1;
}

static PetscErrorCode get_lagrange_degree(PetscDualSpace space, PetscInt* degree) {
  PetscBool is_lagrange = PETSC_FALSE;
  PetscInt form_degree = 0;
  const PetscInt* unknown_counts = nullptr;
  ReferenceCell cell = {};
  PetscFunctionBeginUser;
  PetscCall(PetscObjectTypeCompare((PetscObject)space, PETSCDUALSPACELAGRANGE, &is_lagrange));
  if (!is_lagrange) PetscFunctionReturn(0);
  PetscCall(PetscDualSpaceGetFormDegree(space, &form_degree));
  PetscCall(PetscDualSpaceGetNumDof(space, &unknown_counts));
  PetscCall(read_cell_shape(space, &cell));
  /* Discontinuous, edge and face elements have no unknowns at the vertices. */
  if (form_degree == 0 && unknown_counts[0] == cell.component_count &&
      (is_simplex(&cell) || cell.vertex_count == 1 << cell.dimension))
    PetscCall(PetscDualSpaceGetOrder(space, degree));
  PetscFunctionReturn(0);
}

PetscErrorCode get_element_degree(DM dm, Mat matrix, PetscInt* degree) {
  PetscBool is_plex = PETSC_FALSE;
  PetscInt field_count = 0;
  PetscDualSpace space = nullptr;
  PetscSection section = nullptr;
  PetscInt unknown_count = 0;
  PetscInt row_count = 0;
  PetscFunctionBeginUser;
  *degree = 0;
  PetscCall(PetscObjectTypeCompare((PetscObject)dm, DMPLEX, &is_plex));
  if (is_plex) PetscCall(DMGetNumFields(dm, &field_count));
  if (field_count == 1) PetscCall(get_dual_space(dm, &space));
  if (!space) PetscFunctionReturn(0);
  PetscCall(DMGetGlobalSection(dm, &section));
  PetscCall(PetscSectionGetConstrainedStorageSize(section, &unknown_count));
  PetscCall(MatGetLocalSize(matrix, &row_count, nullptr));
  /* A nested or reduced solver may have the DM of a larger system. */
  if (unknown_count == row_count) PetscCall(get_lagrange_degree(space, degree));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, degree, 1, MPIU_INT, MPI_MIN,
                             PetscObjectComm((PetscObject)matrix)));
  PetscFunctionReturn(0);
}

PetscErrorCode count_mesh_levels(DM dm, PetscInt* level_count) {
  PetscBool is_plex = PETSC_FALSE;
  PetscFunctionBeginUser;
  PetscCall(PetscObjectTypeCompare((PetscObject)dm, DMPLEX, &is_plex));
  for (*level_count = 0; is_plex && dm; ++*level_count) PetscCall(DMGetCoarseDM(dm, &dm));
  PetscFunctionReturn(0);
}

/* Evaluates the degree-1 basis function of `vertex` at `point`. */
static PetscReal evaluate_vertex_basis(const ReferenceCell* cell, const PetscReal* vertex,
                                       const PetscReal* point) {
  PetscReal value = 1;
  for (PetscInt axis = 0; axis < cell->dimension; ++axis) {
    const PetscReal fraction = (1 + point[axis]) / 2;
    if (!is_simplex(cell))
      value *= vertex[axis] > 0 ? fraction : 1 - fraction;
    else if (vertex[axis] > 0)
      return fraction;
    else
      value -= fraction;
  }
  return value;
}

static PetscErrorCode read_unknown(PetscDualSpace space, PetscInt index, CellUnknown* unknown) {
  PetscQuadrature functional = nullptr;
  PetscInt dimension = 0;
  PetscInt component_count = 0;
  const PetscReal* weights = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PetscDualSpaceGetFunctional(space, index, &functional));
  PetscCall(PetscQuadratureGetData(functional, &dimension, &component_count, nullptr,
                                   &unknown->point, &weights));
  for (PetscInt component = 0; component < component_count; ++component) {
    if (weights[component] != 0) unknown->component = component;
  }
  unknown->is_vertex = true;
  for (PetscInt axis = 0; axis < dimension; ++axis)
    unknown->is_vertex &= fabs(unknown->point[axis]) > 1 - PETSC_SMALL;
  PetscFunctionReturn(0);
}

/* Release cell->unknowns with PetscFree(). */
static PetscErrorCode create_reference_cell(DM dm, ReferenceCell* cell) {
  PetscDualSpace space = nullptr;
  PetscFunctionBeginUser;
  PetscCall(get_dual_space(dm, &space));
  PetscCall(read_cell_shape(space, cell));
  PetscCall(PetscCalloc1(cell->unknown_count, &cell->unknowns));
  for (PetscInt index = 0; index < cell->unknown_count; ++index)
    PetscCall(read_unknown(space, index, &cell->unknowns[index]));
  for (PetscInt column = 0; column < cell->unknown_count; ++column) {
    const CellUnknown* vertex = &cell->unknowns[column];
    for (PetscInt row = 0; vertex->is_vertex && row < cell->unknown_count; ++row) {
      CellUnknown* unknown = &cell->unknowns[row];
      const PetscReal weight = evaluate_vertex_basis(cell, vertex->point, unknown->point);
      if (unknown->component != vertex->component || fabs(weight) < PETSC_SMALL) continue;
      unknown->columns[unknown->entry_count] = column;
      unknown->weights[unknown->entry_count++] = weight;
    }
  }
  PetscFunctionReturn(0);
}

/* Sets the owned rows of one cell that no earlier cell has set. `row_unknowns` records the unknown
 * of each local row. A constrained unknown has a negative index, which MatSetValues() ignores. */
static PetscErrorCode set_cell_rows(const ReferenceCell* cell, const PetscInt* indices,
                                    const CellUnknown** row_unknowns, Mat interpolation) {
  PetscInt first_row = 0;
  PetscInt end_row = 0;
  PetscFunctionBeginUser;
  PetscCall(MatGetOwnershipRange(interpolation, &first_row, &end_row));
  for (PetscInt index = 0; index < cell->unknown_count; ++index) {
    const CellUnknown* unknown = &cell->unknowns[index];
    const PetscInt row = indices[index];
    PetscInt columns[MAX_VERTEX_COUNT] = {};
    if (row < first_row || row >= end_row || row_unknowns[row - first_row]) continue;
    row_unknowns[row - first_row] = unknown;
    for (PetscInt entry = 0; entry < unknown->entry_count; ++entry)
      columns[entry] = indices[unknown->columns[entry]];
    /* On a periodic mesh, two vertices of a cell can be the same. */
    PetscCall(MatSetValues(interpolation, 1, &row, unknown->entry_count, columns, unknown->weights,
                           ADD_VALUES));
  }
  PetscFunctionReturn(0);
}

/* Replaces `point` with a cell whose closure contains it. */
static PetscErrorCode find_cell(DM dm, PetscInt* point) {
  PetscInt support_size = 0;
  const PetscInt* support = nullptr;
  PetscFunctionBeginUser;
  PetscCall(DMPlexGetSupportSize(dm, *point, &support_size));
  if (support_size == 0) PetscFunctionReturn(0);
  PetscCall(DMPlexGetSupport(dm, *point, &support));
  *point = support[0];
  PetscFunctionReturn(find_cell(dm, point));
}

/* A closure costs as much as a hundred rows of a product, and most tetrahedra share all their
 * unknowns with other cells. So a cell is visited only for a point whose rows are not yet set. */
static PetscErrorCode assemble_interpolation(DM dm, const ReferenceCell* cell,
                                             const CellUnknown** row_unknowns, Mat interpolation) {
  PetscSection local_section = nullptr;
  PetscSection global_section = nullptr;
  PetscInt first_point = 0;
  PetscInt end_point = 0;
  PetscInt first_row = 0;
  PetscFunctionBeginUser;
  PetscCall(DMGetLocalSection(dm, &local_section));
  PetscCall(DMGetGlobalSection(dm, &global_section));
  PetscCall(PetscSectionGetChart(global_section, &first_point, &end_point));
  PetscCall(MatGetOwnershipRange(interpolation, &first_row, nullptr));
  for (PetscInt point = first_point; point < end_point; ++point) {
    PetscInt row = 0;
    PetscInt end_row = 0;
    PetscInt cell_point = point;
    PetscInt index_count = 0;
    PetscInt* indices = nullptr;
    PetscCall(DMPlexGetPointGlobal(dm, point, &row, &end_row));
    if (row < 0 || end_row <= row || row_unknowns[row - first_row]) continue;
    PetscCall(find_cell(dm, &cell_point));
    PetscCall(DMPlexGetClosureIndices(dm, local_section, global_section, cell_point, PETSC_FALSE,
                                      &index_count, &indices, nullptr, nullptr));
    /* A cell of another shape is left to the smoother. */
    if (index_count == cell->unknown_count)
      PetscCall(set_cell_rows(cell, indices, row_unknowns, interpolation));
    PetscCall(DMPlexRestoreClosureIndices(dm, local_section, global_section, cell_point,
                                          PETSC_FALSE, &index_count, &indices, nullptr, nullptr));
  }
  PetscCall(MatAssemblyBegin(interpolation, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(interpolation, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(0);
}

/* BoomerAMG takes the components from the block size of the result. DMPlex gives `matrix` the block
 * size 1 if an edge has several nodes, but the vertices may still form complete blocks. */
static PetscErrorCode create_vertex_rows(Mat matrix, const ReferenceCell* cell,
                                         const CellUnknown** row_unknowns, IS* vertex_rows) {
  MPI_Comm comm = PetscObjectComm((PetscObject)matrix);
  PetscInt first_row = 0;
  PetscInt end_row = 0;
  PetscInt vertex_row_count = 0;
  PetscInt* rows = nullptr;
  int has_blocks = 1;
  PetscFunctionBeginUser;
  PetscCall(MatGetOwnershipRange(matrix, &first_row, &end_row));
  PetscCall(PetscMalloc1(end_row - first_row, &rows));
  for (PetscInt row = first_row; row < end_row; ++row) {
    const CellUnknown* unknown = row_unknowns[row - first_row];
    if (!unknown || !unknown->is_vertex) continue;
    has_blocks &= unknown->component == vertex_row_count % cell->component_count;
    rows[vertex_row_count++] = row;
  }
  has_blocks &= vertex_row_count % cell->component_count == 0;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &has_blocks, 1, MPI_INT, MPI_MIN, comm));
  PetscCall(ISCreateGeneral(comm, vertex_row_count, rows, PETSC_OWN_POINTER, vertex_rows));
  if (has_blocks) PetscCall(ISSetBlockSize(*vertex_rows, cell->component_count));
  PetscFunctionReturn(0);
}

/* DMCreateInterpolation() would need a second DM with the same boundary conditions. It also stores
 * the zeros of each element matrix, which slows the Galerkin product. */
PetscErrorCode create_vertex_interpolation(DM dm, Mat matrix, Mat* interpolation) {
  ReferenceCell cell = {};
  const CellUnknown** row_unknowns = nullptr;
  PetscInt row_count = 0;
  Mat square = nullptr;
  IS all_rows = nullptr;
  IS vertex_rows = nullptr;
  PetscFunctionBeginUser;
  PetscCall(create_reference_cell(dm, &cell));
  PetscCall(MatGetLocalSize(matrix, &row_count, nullptr));
  PetscCall(PetscCalloc1(row_count, &row_unknowns));
  /* The columns first have the numbering of the rows, so the ranks need not agree on another. */
  PetscCall(MatCreateAIJ(PetscObjectComm((PetscObject)matrix), row_count, row_count,
                         PETSC_DETERMINE, PETSC_DETERMINE, cell.vertex_count, nullptr,
                         cell.vertex_count, nullptr, &square));
  PetscCall(assemble_interpolation(dm, &cell, row_unknowns, square));
  PetscCall(create_vertex_rows(matrix, &cell, row_unknowns, &vertex_rows));
  PetscCall(MatGetOwnershipIS(square, &all_rows, nullptr));
  PetscCall(MatCreateSubMatrix(square, all_rows, vertex_rows, MAT_INITIAL_MATRIX, interpolation));
  PetscCall(ISDestroy(&vertex_rows));
  PetscCall(ISDestroy(&all_rows));
  PetscCall(MatDestroy(&square));
  PetscCall(PetscFree(row_unknowns));
  PetscCall(PetscFree(cell.unknowns));
  PetscFunctionReturn(0);
}
