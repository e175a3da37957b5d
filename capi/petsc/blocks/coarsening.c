#include "blocks/coarsening.h"

#include <math.h>

#include "blocks/block_distribution.h"
#include "blocks/extraction.h"
#include "probe.h"

static constexpr PetscInt kUnassigned = -1;
/* The smoother alone treats a node without neighbours, such as a Dirichlet node. */
static constexpr PetscInt kIsolated = -2;

static double compute_squared_norm(const BlockMatrix* matrix, PetscInt entry) {
  const double* block = get_block(matrix, entry);
  double sum = 0;
  for (int index = 0; index < matrix->block_height * matrix->block_width; ++index)
    sum += block[index] * block[index];
  return sum;
}

/* Sets each block's squared norm relative to the two diagonal blocks, or 0 if it is weak or joins a
 * ghost. Returns the row's largest value. */
static float compute_row_strengths(const BlockMatrix* matrix, PetscInt node, const double* norms,
                                   double threshold, float* strengths) {
  const PetscInt start = matrix->offsets[node];
  const PetscInt end = matrix->offsets[node + 1];
  float max_strength = 0;
  strengths[start] = 0;
  for (PetscInt entry = start + 1; entry < end; ++entry) {
    const PetscInt neighbour = matrix->columns[entry];
    strengths[entry] = (float)(compute_squared_norm(matrix, entry) / norms[node] /
                               norms[neighbour < matrix->row_count ? neighbour : node]);
    max_strength = PetscMax(max_strength, strengths[entry]);
  }
  /* All couplings of a node with many neighbours may be below the threshold. */
  const double min_strength = fmin(threshold * threshold, 0.25 * max_strength);
  for (PetscInt entry = start + 1; entry < end; ++entry) {
    if (!(strengths[entry] > min_strength) || matrix->columns[entry] >= matrix->row_count)
      strengths[entry] = 0;
  }
  return max_strength;
}

/* Also marks each node as isolated or unassigned. */
static PetscErrorCode compute_strengths(const BlockMatrix* matrix, double threshold,
                                        float* strengths, PetscInt* aggregates) {
  /* A penalty leaves couplings below this. */
  constexpr float kMinStrength = 1e-8F;
  double* norms = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PetscMalloc1(matrix->row_count, &norms));
  for (PetscInt node = 0; node < matrix->row_count; ++node)
    norms[node] = sqrt(compute_squared_norm(matrix, matrix->offsets[node]));
  for (PetscInt node = 0; node < matrix->row_count; ++node) {
    const float max_strength = compute_row_strengths(matrix, node, norms, threshold, strengths);
    aggregates[node] = max_strength > kMinStrength ? kUnassigned : kIsolated;
  }
  PetscCall(PetscFree(norms));
  PetscFunctionReturn(0);
}

/* Makes an aggregate of each node whose strong neighbours have none, and returns their number. */
static PetscInt seed_aggregates(const BlockMatrix* matrix, const float* strengths,
                                PetscInt* aggregates) {
  PetscInt count = 0;
  for (PetscInt node = 0; node < matrix->row_count; ++node) {
    const PetscInt end = matrix->offsets[node + 1];
    bool is_free = aggregates[node] == kUnassigned;
    for (PetscInt entry = matrix->offsets[node]; is_free && entry < end; ++entry)
      is_free = strengths[entry] == 0 || aggregates[matrix->columns[entry]] < 0;
    if (!is_free) continue;
    for (PetscInt entry = matrix->offsets[node]; entry < end; ++entry) {
      PetscInt* aggregate = &aggregates[matrix->columns[entry]];
      if (strengths[entry] > 0 && *aggregate == kUnassigned) *aggregate = count;
    }
    aggregates[node] = count++;
  }
  return count;
}

/* Returns the aggregate of the strongest neighbour that has one. */
static PetscInt find_nearest_aggregate(const BlockMatrix* matrix, const float* strengths,
                                       const PetscInt* aggregates, PetscInt node) {
  PetscInt nearest = kUnassigned;
  float max_strength = 0;
  for (PetscInt entry = matrix->offsets[node]; entry < matrix->offsets[node + 1]; ++entry) {
    if (strengths[entry] <= max_strength || aggregates[matrix->columns[entry]] < 0) continue;
    max_strength = strengths[entry];
    nearest = aggregates[matrix->columns[entry]];
  }
  return nearest;
}

/* Creates the pattern of the tentative prolongator, whose columns are the aggregates. */
static PetscErrorCode aggregate_nodes(const BlockMatrix* matrix, double threshold, int mode_count,
                                      BlockMatrix* tentative) {
  /* A larger coarse matrix would have more nonzeros than the fine one, so the threshold is halved.
   */
  constexpr double kMaxRowRatio = 0.25;
  constexpr int kMaxAttemptCount = 4;
  const PetscInt node_count = matrix->row_count;
  float* strengths = nullptr;
  PetscInt* aggregates = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PetscMalloc2(matrix->offsets[node_count], &strengths, node_count, &aggregates));
  *tentative = (BlockMatrix){matrix->block_height, mode_count, .row_count = node_count};
  for (int attempt = 0; attempt < kMaxAttemptCount; ++attempt) {
    PetscCall(compute_strengths(matrix, ldexp(threshold, -attempt), strengths, aggregates));
    tentative->column_count = seed_aggregates(matrix, strengths, aggregates);
    if ((double)tentative->column_count * mode_count <=
        kMaxRowRatio * node_count * matrix->block_height)
      break;
  }
  PetscCall(allocate_offsets(tentative));
  for (PetscInt node = 0; node < node_count; ++node)
    tentative->offsets[node + 1] = tentative->offsets[node] + (aggregates[node] != kIsolated);
  PetscCall(allocate_entries(tentative));
  for (PetscInt node = 0; node < node_count; ++node) {
    if (aggregates[node] == kIsolated) continue;
    tentative->columns[tentative->offsets[node]] =
        aggregates[node] >= 0 ? aggregates[node]
                              : find_nearest_aggregate(matrix, strengths, aggregates, node);
  }
  PetscCall(PetscFree2(strengths, aggregates));
  PetscFunctionReturn(0);
}

/* Returns the inner products of two columns of each aggregate in `products`. */
static void multiply_columns(const BlockMatrix* tentative, int left, int right, double* products) {
  const int width = tentative->block_width;
  for (PetscInt column = 0; column < tentative->column_count; ++column) products[column] = 0;
  for (PetscInt entry = 0; entry < tentative->offsets[tentative->row_count]; ++entry) {
    const double* block = get_block(tentative, entry);
    double sum = 0;
    for (int i = 0; i < tentative->block_height; ++i)
      sum += block[i * width + left] * block[i * width + right];
    products[tentative->columns[entry]] += sum;
  }
}

/* Subtracts column `source`, times each aggregate's factor, from column `target`. */
static void subtract_column(BlockMatrix* tentative, int source, int target, const double* factors) {
  const int width = tentative->block_width;
  for (PetscInt entry = 0; entry < tentative->offsets[tentative->row_count]; ++entry) {
    double* block = get_block(tentative, entry);
    for (int i = 0; i < tentative->block_height; ++i)
      block[i * width + target] -= factors[tentative->columns[entry]] * block[i * width + source];
  }
}

/* Multiplies column `target` by each aggregate's factor. */
static void scale_column(BlockMatrix* tentative, int target, const double* factors) {
  for (PetscInt entry = 0; entry < tentative->offsets[tentative->row_count]; ++entry) {
    double* block = get_block(tentative, entry);
    for (int i = 0; i < tentative->block_height; ++i)
      block[i * tentative->block_width + target] *= factors[tentative->columns[entry]];
  }
}

/* Factors the modes of each aggregate as QR by modified Gram-Schmidt. Q is the tentative
 * prolongator, and R replaces `modes`. A dependent mode, as on two nodes, gets a zero column. */
static PetscErrorCode orthonormalise_modes(BlockMatrix* tentative, Modes* modes) {
  constexpr double kMinSquaredNormRatio = 1e-18;
  const int count = modes->count;
  const size_t value_count = (size_t)tentative->block_height * count;
  const size_t aggregate_count = tentative->column_count;
  double* products = nullptr;
  double* initial_norms = nullptr;
  PetscFunctionBeginUser;
  for (PetscInt node = 0; node < tentative->row_count; ++node) {
    if (tentative->offsets[node + 1] > tentative->offsets[node])
      PetscCall(PetscArraycpy(get_block(tentative, tentative->offsets[node]),
                              modes->values + node * value_count, value_count));
  }
  PetscCall(PetscFree(modes->values));
  PetscCall(PetscCalloc1(aggregate_count * count * count, &modes->values));
  PetscCall(PetscMalloc2(aggregate_count, &products, aggregate_count, &initial_norms));
  for (int mode = 0; mode < count; ++mode) {
    multiply_columns(tentative, mode, mode, initial_norms);
    for (int previous = 0; previous < mode; ++previous) {
      multiply_columns(tentative, previous, mode, products);
      subtract_column(tentative, previous, mode, products);
      for (size_t aggregate = 0; aggregate < aggregate_count; ++aggregate)
        modes->values[(aggregate * count + previous) * count + mode] = products[aggregate];
    }
    multiply_columns(tentative, mode, mode, products);
    for (size_t aggregate = 0; aggregate < aggregate_count; ++aggregate) {
      const bool is_independent =
          products[aggregate] > kMinSquaredNormRatio * initial_norms[aggregate];
      const double norm = is_independent ? sqrt(products[aggregate]) : 0;
      modes->values[(aggregate * count + mode) * count + mode] = norm;
      products[aggregate] = is_independent ? 1 / norm : 0;
    }
    scale_column(tentative, mode, products);
  }
  PetscCall(PetscFree2(products, initial_norms));
  PetscFunctionReturn(0);
}

/* Estimates the spectral radius of diag(A)^-1 A by the power method. */
static PetscErrorCode estimate_spectral_radius(Mat aij, PetscReal* radius) {
  constexpr int kIterationCount = 5;
  /* So few iterations underestimate the radius. */
  constexpr double kSafetyFactor = 1.15;
  Vec scale = nullptr;
  Vec* work = nullptr;
  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(aij, nullptr, &scale));
  PetscCall(MatGetDiagonal(aij, scale));
  PetscCall(VecSqrtAbs(scale));
  PetscCall(VecReciprocal(scale));
  PetscCall(VecDuplicateVecs(scale, 2, &work));
  PetscCall(fill_probe(work[0], 0));
  for (int iteration = 0; iteration < kIterationCount; ++iteration) {
    PetscCall(VecPointwiseMult(work[1], work[0], scale));
    PetscCall(MatMult(aij, work[1], work[0]));
    PetscCall(VecPointwiseMult(work[0], work[0], scale));
    PetscCall(VecNormalize(work[0], radius));
  }
  *radius *= kSafetyFactor;
  PetscCall(VecDestroyVecs(2, &work));
  PetscCall(VecDestroy(&scale));
  PetscFunctionReturn(0);
}

/* Creates (I - damping diag(A)^-1 A) times `tentative`. */
static PetscErrorCode smooth_prolongator(const BlockMatrix* matrix, const BlockMatrix* tentative,
                                         double damping, BlockMatrix* prolongator) {
  const int height = tentative->block_height;
  const int width = tentative->block_width;
  PetscFunctionBeginUser;
  PetscCall(multiply_block_matrices(matrix, tentative, prolongator));
  for (PetscInt node = 0; node < matrix->row_count; ++node) {
    const double* diagonal = get_block(matrix, matrix->offsets[node]);
    const PetscInt start = prolongator->offsets[node];
    for (int i = 0; i < height; ++i) {
      const double factor = -damping / diagonal[i * height + i];
      for (PetscInt entry = start; entry < prolongator->offsets[node + 1]; ++entry) {
        for (int j = 0; j < width; ++j) get_block(prolongator, entry)[i * width + j] *= factor;
      }
    }
    if (tentative->offsets[node + 1] == tentative->offsets[node]) continue;
    /* The diagonal block of `matrix` comes first, so the node's own aggregate does too. */
    for (int index = 0; index < height * width; ++index)
      get_block(prolongator, start)[index] += get_block(tentative, tentative->offsets[node])[index];
  }
  PetscFunctionReturn(0);
}

/* Releases `matrix` early, to lower the peak memory. */
static PetscErrorCode create_galerkin_matrix(NodalMatrix* matrix, const Prolongator* prolongator,
                                             Mat* coarse_matrix) {
  const NodeNumbering* aggregates = &prolongator->aggregates;
  BlockMatrix image;
  BlockMatrix restriction;
  BlockMatrix product;
  PetscFunctionBeginUser;
  PetscCall(multiply_block_matrices(&matrix->blocks, &prolongator->blocks, &image));
  PetscCall(destroy_nodal_matrix(matrix));
  PetscCall(transpose_block_matrix(&prolongator->blocks, image.row_count, &restriction));
  PetscCall(multiply_block_matrices(&restriction, &image, &product));
  PetscCall(destroy_block_matrix(&image));
  PetscCall(destroy_block_matrix(&restriction));
  PetscCall(assemble_blocks(&product, aggregates, aggregates, coarse_matrix));
  PetscCall(destroy_block_matrix(&product));
  /* A dependent mode leaves an empty row. */
  PetscCall(replace_zero_diagonal(*coarse_matrix));
  PetscFunctionReturn(0);
}

PetscErrorCode coarsen_matrix(Mat aij, double threshold, Modes* modes, Prolongator* prolongator,
                              Mat* coarse_matrix) {
  MPI_Comm comm = PetscObjectComm((PetscObject)aij);
  NodalMatrix matrix;
  BlockMatrix tentative;
  BlockMatrix* smoothed = &prolongator->blocks;
  NodeNumbering nodes;
  NodeNumbering* aggregates = &prolongator->aggregates;
  PetscReal radius = 0;
  PetscFunctionBeginUser;
  PetscCall(estimate_spectral_radius(aij, &radius));
  PetscCall(create_nodal_matrix(aij, &matrix));
  PetscCall(aggregate_nodes(&matrix.blocks, threshold, modes->count, &tentative));
  PetscCall(orthonormalise_modes(&tentative, modes));
  PetscCall(create_node_numbering(comm, tentative.row_count, &nodes));
  PetscCall(create_node_numbering(comm, tentative.column_count, aggregates));
  PetscCall(append_ghost_rows(&matrix, &tentative, aggregates));
  PetscCall(smooth_prolongator(&matrix.blocks, &tentative, 4 / (3 * radius), smoothed));
  PetscCall(destroy_block_matrix(&tentative));
  PetscCall(append_ghost_rows(&matrix, smoothed, aggregates));
  PetscCall(create_galerkin_matrix(&matrix, prolongator, coarse_matrix));
  PetscCall(assemble_blocks(smoothed, &nodes, aggregates, &prolongator->matrix));
  PetscCall(PetscFree(nodes.global_nodes));
  PetscFunctionReturn(0);
}

PetscErrorCode project_matrix(Mat aij, const Prolongator* prolongator, Mat* coarse_matrix) {
  NodalMatrix matrix;
  PetscFunctionBeginUser;
  PetscCall(create_nodal_matrix(aij, &matrix));
  PetscCall(create_galerkin_matrix(&matrix, prolongator, coarse_matrix));
  PetscFunctionReturn(0);
}

PetscErrorCode destroy_prolongator(Prolongator* prolongator) {
  PetscFunctionBeginUser;
  PetscCall(MatDestroy(&prolongator->matrix));
  PetscCall(destroy_block_matrix(&prolongator->blocks));
  PetscCall(PetscFree(prolongator->aggregates.global_nodes));
  PetscFunctionReturn(0);
}
