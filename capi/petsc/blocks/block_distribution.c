#include "blocks/block_distribution.h"

#include <petsc/private/hashmapi.h>

#include "blocks/ghosted_rows.h"

/* Sets the node of each column of `rows`, and creates the exchange of the ghost nodes. */
static PetscErrorCode number_nodes(Mat aij, const GhostedRows* rows, PetscInt* nodes,
                                   NodalMatrix* matrix) {
  const PetscInt size = matrix->blocks.block_height;
  const PetscInt owned_count = matrix->blocks.row_count;
  const PetscInt* ghosts = rows->blocks.global_columns;
  PetscLayout layout = nullptr;
  PetscSFNode* owners = nullptr;
  PetscInt ghost_count = 0;
  PetscFunctionBeginUser;
  for (PetscInt row = 0; row < rows->row_count; ++row) nodes[row] = row / size;
  matrix->blocks.column_count = owned_count;
  if (!rows->ghost_exchange) PetscFunctionReturn(0);
  PetscCall(MatGetLayouts(aij, nullptr, &layout));
  PetscCall(PetscMalloc1(rows->ghosted_count - rows->row_count, &owners));
  for (PetscInt ghost = 0; ghost < rows->ghosted_count - rows->row_count; ++ghost) {
    if (ghost == 0 || ghosts[ghost] / size != ghosts[ghost - 1] / size) {
      PetscMPIInt rank = 0;
      PetscInt index = 0;
      PetscCall(PetscLayoutFindOwnerIndex(layout, ghosts[ghost], &rank, &index));
      owners[ghost_count++] = (PetscSFNode){.rank = rank, .index = index / size};
    }
    nodes[rows->row_count + ghost] = owned_count + ghost_count - 1;
  }
  matrix->blocks.column_count += ghost_count;
  PetscCall(PetscSFCreate(rows->comm, &matrix->ghost_exchange));
  PetscCall(PetscSFSetGraph(matrix->ghost_exchange, owned_count, ghost_count, nullptr,
                            PETSC_OWN_POINTER, owners, PETSC_OWN_POINTER));
  PetscFunctionReturn(0);
}

/* Returns the end of the blocks of `node`, and copies them if `blocks` has its entries allocated.
 * `positions` holds each column's last entry. */
static PetscInt copy_node_row(const GhostedRows* rows, const PetscInt* nodes, PetscInt node,
                              PetscInt* positions, BlockMatrix* blocks) {
  const int size = blocks->block_height;
  const PetscInt start = blocks->offsets[node];
  PetscInt end = start + 1;
  positions[node] = start;
  if (blocks->columns) blocks->columns[start] = node;
  for (int component = 0; component < size; ++component) {
    for (int part = 0; part < rows->part_count; ++part) {
      const RowPart entries = get_row_part(rows, node * size + component, part);
      for (PetscInt entry = 0; entry < entries.count; ++entry) {
        const PetscInt index = entries.indices[entry];
        const PetscInt column = nodes[entries.offset + index];
        if (positions[column] < start) positions[column] = end++;
        if (!blocks->columns) continue;
        const PetscInt column_component =
            part == 0 ? index - column * size : rows->blocks.global_columns[index] % size;
        blocks->columns[positions[column]] = column;
        get_block(blocks, positions[column])[component * size + column_component] =
            entries.values[entry];
      }
    }
  }
  return end;
}

PetscErrorCode create_nodal_matrix(Mat aij, NodalMatrix* matrix) {
  BlockMatrix* blocks = &matrix->blocks;
  GhostedRows rows;
  PetscInt size = 0;
  PetscInt* nodes = nullptr;
  PetscInt* positions = nullptr;
  PetscFunctionBeginUser;
  PetscCall(MatGetBlockSize(aij, &size));
  PetscCall(get_ghosted_rows(aij, &rows));
  *matrix = (NodalMatrix){.blocks = {(int)size, (int)size, .row_count = rows.row_count / size}};
  PetscCall(PetscMalloc2(rows.ghosted_count, &nodes, rows.ghosted_count, &positions));
  PetscCall(number_nodes(aij, &rows, nodes, matrix));
  PetscCall(allocate_offsets(blocks));
  for (int pass = 0; pass < 2; ++pass) {
    if (pass == 1) PetscCall(allocate_entries(blocks));
    for (PetscInt column = 0; column < blocks->column_count; ++column) positions[column] = -1;
    for (PetscInt node = 0; node < blocks->row_count; ++node)
      blocks->offsets[node + 1] = copy_node_row(&rows, nodes, node, positions, blocks);
  }
  PetscCall(PetscFree2(nodes, positions));
  PetscCall(restore_ghosted_rows(&rows));
  PetscFunctionReturn(0);
}

PetscErrorCode destroy_nodal_matrix(NodalMatrix* matrix) {
  PetscFunctionBeginUser;
  PetscCall(destroy_block_matrix(&matrix->blocks));
  PetscCall(PetscSFDestroy(&matrix->ghost_exchange));
  PetscFunctionReturn(0);
}

PetscErrorCode create_node_numbering(MPI_Comm comm, PetscInt owned_count,
                                     NodeNumbering* numbering) {
  PetscInt end = 0;
  PetscFunctionBeginUser;
  *numbering = (NodeNumbering){.comm = comm, .owned_count = owned_count, .count = owned_count};
  PetscCallMPI(MPI_Scan(&owned_count, &end, 1, MPIU_INT, MPI_SUM, comm));
  PetscCall(PetscMalloc1(owned_count + 1, &numbering->global_nodes));
  for (PetscInt node = 0; node < owned_count; ++node)
    numbering->global_nodes[node] = end - owned_count + node;
  PetscFunctionReturn(0);
}

static PetscErrorCode broadcast_values(PetscSF exchange, MPI_Datatype type, const void* roots,
                                       void* leaves) {
  PetscFunctionBeginUser;
  PetscCall(PetscSFBcastBegin(exchange, type, roots, leaves, MPI_REPLACE));
  PetscCall(PetscSFBcastEnd(exchange, type, roots, leaves, MPI_REPLACE));
  PetscFunctionReturn(0);
}

/* Appends the offsets of the ghost rows, and creates the exchange of their entries. */
static PetscErrorCode create_entry_exchange(PetscSF node_exchange, BlockMatrix* rows,
                                            PetscSF* entry_exchange) {
  const PetscSFNode* owners = nullptr;
  PetscSFNode* sources = nullptr;
  PetscInt ghost_count = 0;
  PetscInt* starts = nullptr;
  PetscInt* ends = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PetscSFGetGraph(node_exchange, nullptr, &ghost_count, nullptr, &owners));
  PetscCall(PetscMalloc2(ghost_count, &starts, ghost_count, &ends));
  PetscCall(broadcast_values(node_exchange, MPIU_INT, rows->offsets, starts));
  PetscCall(broadcast_values(node_exchange, MPIU_INT, rows->offsets + 1, ends));
  PetscCall(PetscRealloc((rows->row_count + ghost_count + 1) * sizeof(PetscInt), &rows->offsets));
  PetscInt* offsets = rows->offsets + rows->row_count;
  for (PetscInt ghost = 0; ghost < ghost_count; ++ghost)
    offsets[ghost + 1] = offsets[ghost] + ends[ghost] - starts[ghost];
  PetscCall(PetscMalloc1(offsets[ghost_count] - offsets[0], &sources));
  for (PetscInt ghost = 0, leaf = 0; ghost < ghost_count; ++ghost) {
    for (PetscInt entry = starts[ghost]; entry < ends[ghost]; ++entry)
      sources[leaf++] = (PetscSFNode){.rank = owners[ghost].rank, .index = entry};
  }
  PetscCall(PetscSFCreate(PetscObjectComm((PetscObject)node_exchange), entry_exchange));
  PetscCall(PetscSFSetGraph(*entry_exchange, offsets[0], offsets[ghost_count] - offsets[0], nullptr,
                            PETSC_OWN_POINTER, sources, PETSC_OWN_POINTER));
  rows->row_count += ghost_count;
  PetscCall(PetscFree2(starts, ends));
  PetscFunctionReturn(0);
}

/* Replaces `count` global numbers with local ones, and extends `numbering` by the unknown nodes. */
static PetscErrorCode localise_nodes(PetscInt count, PetscInt* nodes, NodeNumbering* numbering) {
  PetscHMapI local_nodes = nullptr;
  PetscFunctionBeginUser;
  PetscCall(
      PetscRealloc((numbering->count + count + 1) * sizeof(PetscInt), &numbering->global_nodes));
  PetscCall(PetscHMapICreate(&local_nodes));
  for (PetscInt node = 0; node < numbering->count; ++node)
    PetscCall(PetscHMapISet(local_nodes, numbering->global_nodes[node], node));
  for (PetscInt index = 0; index < count; ++index) {
    const PetscInt global_node = nodes[index];
    PetscCall(PetscHMapIGet(local_nodes, global_node, &nodes[index]));
    if (nodes[index] >= 0) continue;
    nodes[index] = numbering->count++;
    numbering->global_nodes[nodes[index]] = global_node;
    PetscCall(PetscHMapISet(local_nodes, global_node, nodes[index]));
  }
  PetscCall(PetscHMapIDestroy(&local_nodes));
  PetscFunctionReturn(0);
}

PetscErrorCode append_ghost_rows(const NodalMatrix* matrix, BlockMatrix* rows,
                                 NodeNumbering* columns) {
  const int value_count = rows->block_height * rows->block_width;
  const PetscInt owned_count = rows->offsets[rows->row_count];
  PetscSF exchange = nullptr;
  MPI_Datatype block_type = MPI_DATATYPE_NULL;
  PetscInt* global_columns = nullptr;
  PetscFunctionBeginUser;
  if (!matrix->ghost_exchange) PetscFunctionReturn(0);
  PetscCall(create_entry_exchange(matrix->ghost_exchange, rows, &exchange));
  const size_t count = rows->offsets[rows->row_count];
  PetscCall(PetscRealloc((count + 1) * sizeof(PetscInt), &rows->columns));
  PetscCall(PetscRealloc((count * value_count + 1) * sizeof(double), &rows->values));
  PetscCall(PetscMalloc1(owned_count, &global_columns));
  for (PetscInt entry = 0; entry < owned_count; ++entry)
    global_columns[entry] = columns->global_nodes[rows->columns[entry]];
  PetscCall(broadcast_values(exchange, MPIU_INT, global_columns, rows->columns + owned_count));
  PetscCall(PetscFree(global_columns));
  PetscCallMPI(MPI_Type_contiguous(value_count, MPI_DOUBLE, &block_type));
  PetscCallMPI(MPI_Type_commit(&block_type));
  PetscCall(broadcast_values(exchange, block_type, rows->values, get_block(rows, owned_count)));
  PetscCall(PetscSFDestroy(&exchange));
  PetscCallMPI(MPI_Type_free(&block_type));
  PetscCall(localise_nodes((PetscInt)count - owned_count, rows->columns + owned_count, columns));
  rows->column_count = columns->count;
  PetscFunctionReturn(0);
}

/* Adds an upper bound on the numbers of owned and of other columns to the two entries of each row's
 * node in `lengths`. */
static PetscErrorCode add_row_lengths(const BlockMatrix* blocks, const NodeNumbering* rows,
                                      const NodeNumbering* columns, Vec lengths) {
  PetscFunctionBeginUser;
  for (PetscInt row = 0; row < rows->count; ++row) {
    const PetscInt length = blocks->offsets[row + 1] - blocks->offsets[row];
    PetscInt owned_length = 0;
    for (PetscInt entry = blocks->offsets[row]; entry < blocks->offsets[row + 1]; ++entry)
      owned_length += blocks->columns[entry] < columns->owned_count;
    const bool is_owned = row < rows->owned_count;
    const PetscScalar bounds[] = {is_owned ? owned_length : length - owned_length,
                                  is_owned ? length - owned_length : length};
    PetscCall(VecSetValuesBlocked(lengths, 1, &rows->global_nodes[row], bounds, ADD_VALUES));
  }
  PetscCall(VecAssemblyBegin(lengths));
  PetscCall(VecAssemblyEnd(lengths));
  PetscFunctionReturn(0);
}

static PetscErrorCode create_preallocated_matrix(const BlockMatrix* blocks,
                                                 const NodeNumbering* rows,
                                                 const NodeNumbering* columns, Mat* aij) {
  const PetscInt row_count = rows->owned_count * blocks->block_height;
  const PetscInt column_count = columns->owned_count * blocks->block_width;
  PetscInt global_column_count = 0;
  Vec lengths = nullptr;
  const PetscScalar* bounds = nullptr;
  PetscInt* counts[2] = {};
  PetscFunctionBeginUser;
  PetscCall(VecCreate(rows->comm, &lengths));
  PetscCall(VecSetSizes(lengths, 2 * rows->owned_count, PETSC_DETERMINE));
  PetscCall(VecSetBlockSize(lengths, 2));
  PetscCall(VecSetType(lengths, VECSTANDARD));
  PetscCall(add_row_lengths(blocks, rows, columns, lengths));
  PetscCallMPI(
      MPI_Allreduce(&column_count, &global_column_count, 1, MPIU_INT, MPI_SUM, rows->comm));
  PetscCall(PetscMalloc2(row_count, &counts[0], row_count, &counts[1]));
  PetscCall(VecGetArrayRead(lengths, &bounds));
  for (PetscInt row = 0; row < row_count; ++row) {
    for (int part = 0; part < 2; ++part) {
      const PetscInt bound = (PetscInt)PetscRealPart(bounds[row / blocks->block_height * 2 + part]);
      counts[part][row] = PetscMin(bound * blocks->block_width,
                                   part == 0 ? column_count : global_column_count - column_count);
    }
  }
  PetscCall(VecRestoreArrayRead(lengths, &bounds));
  PetscCall(VecDestroy(&lengths));
  PetscCall(MatCreate(rows->comm, aij));
  PetscCall(MatSetSizes(*aij, row_count, column_count, PETSC_DETERMINE, global_column_count));
  PetscCall(MatSetBlockSizes(*aij, blocks->block_height, blocks->block_width));
  PetscCall(MatSetType(*aij, MATAIJ));
  PetscCall(MatSeqAIJSetPreallocation(*aij, 0, counts[0]));
  PetscCall(MatMPIAIJSetPreallocation(*aij, 0, counts[0], 0, counts[1]));
  PetscCall(PetscFree2(counts[0], counts[1]));
  PetscFunctionReturn(0);
}

/* Scratch arrays for the longest row. */
typedef struct {
  PetscInt* nodes;
  PetscInt* entries;
  PetscInt* columns;
  double* values;
} RowBuffer;

/* Sorted columns make the insertion linear in the row's length. */
static PetscErrorCode add_block_row(const BlockMatrix* blocks, PetscInt row, PetscInt global_row,
                                    const NodeNumbering* columns, const RowBuffer* buffer,
                                    Mat aij) {
  const int height = blocks->block_height;
  const int width = blocks->block_width;
  const PetscInt length = blocks->offsets[row + 1] - blocks->offsets[row];
  PetscInt scalar_rows[kMaxBlockSize];
  PetscFunctionBeginUser;
  for (PetscInt index = 0; index < length; ++index) {
    buffer->entries[index] = blocks->offsets[row] + index;
    buffer->nodes[index] = columns->global_nodes[blocks->columns[buffer->entries[index]]];
  }
  PetscCall(PetscSortIntWithArray(length, buffer->nodes, buffer->entries));
  for (int i = 0; i < height; ++i) scalar_rows[i] = global_row * height + i;
  for (PetscInt index = 0; index < length; ++index) {
    const double* block = get_block(blocks, buffer->entries[index]);
    for (int j = 0; j < width; ++j) {
      buffer->columns[index * width + j] = buffer->nodes[index] * width + j;
      for (int i = 0; i < height; ++i)
        buffer->values[(i * length + index) * width + j] = block[i * width + j];
    }
  }
  PetscCall(MatSetValues(aij, height, scalar_rows, length * width, buffer->columns,
                         (const PetscScalar*)buffer->values, ADD_VALUES));
  PetscFunctionReturn(0);
}

PetscErrorCode assemble_blocks(const BlockMatrix* blocks, const NodeNumbering* rows,
                               const NodeNumbering* columns, Mat* aij) {
  RowBuffer buffer;
  size_t length = 0;
  PetscFunctionBeginUser;
  for (PetscInt row = 0; row < rows->count; ++row)
    length = PetscMax(length, (size_t)(blocks->offsets[row + 1] - blocks->offsets[row]));
  PetscCall(create_preallocated_matrix(blocks, rows, columns, aij));
  PetscCall(PetscMalloc4(length, &buffer.nodes, length, &buffer.entries,
                         length * blocks->block_width, &buffer.columns,
                         length * blocks->block_width * blocks->block_height, &buffer.values));
  for (PetscInt row = 0; row < rows->count; ++row)
    PetscCall(add_block_row(blocks, row, rows->global_nodes[row], columns, &buffer, *aij));
  PetscCall(PetscFree4(buffer.nodes, buffer.entries, buffer.columns, buffer.values));
  PetscCall(MatAssemblyBegin(*aij, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(*aij, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(0);
}
