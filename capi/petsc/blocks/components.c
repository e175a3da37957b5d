#include "blocks/components.h"

#include <math.h>
#include <string.h>

#include "blocks/extraction.h"

static constexpr PetscInt kMaxComponentCount = 3;
/* The label of a row of the block whose component is not known yet. */
static constexpr PetscInt kUnlabelled = -2;

typedef struct {
  GhostedRows rows;
  /* The local rows of the block, counted from the first local row of the matrix. */
  PetscInt* block_rows;
  PetscInt count;
  PetscInt sample_stride;
  /* A ghosted array, which is -1 outside the block. */
  PetscInt* labels;
} Labelling;

static bool have_equal_patterns(const GhostedRows* rows, PetscInt row, PetscInt other_row) {
  for (int part = 0; part < rows->part_count; ++part) {
    const RowPart left = get_row_part(rows, row, part);
    const RowPart right = get_row_part(rows, other_row, part);
    if (left.count != right.count ||
        (left.count > 0 && memcmp(left.indices, right.indices, left.count * sizeof(PetscInt)) != 0))
      return false;
  }
  return true;
}

/* The rows of a node are consecutive and have one pattern. So may those of neighbouring nodes. */
static void label_by_pattern(Labelling* labelling, PetscInt component_count) {
  const PetscInt* rows = labelling->block_rows;
  for (PetscInt start = 0, end = 0; start < labelling->count; start = end) {
    ++end;
    while (end < labelling->count && have_equal_patterns(&labelling->rows, rows[start], rows[end]))
      ++end;
    const bool has_whole_nodes = (end - start) % component_count == 0;
    for (PetscInt index = start; index < end; ++index)
      labelling->labels[rows[index]] =
          has_whole_nodes ? (index - start) % component_count : kUnlabelled;
  }
}

static void label_by_position(Labelling* labelling, PetscInt component_count) {
  const bool has_whole_nodes = labelling->count % component_count == 0;
  for (PetscInt index = 0; index < labelling->count; ++index)
    labelling->labels[labelling->block_rows[index]] =
        has_whole_nodes ? index % component_count : kUnlabelled;
}

/* A translation along one axis causes no force along another, except next to a boundary. */
static PetscErrorCode test_labels(const Labelling* labelling, bool* are_valid) {
  constexpr double kMaxCrossSumRatio = 1e-2;
  constexpr double kMinValidShare = 0.25;
  double excess_pass_count = 0;
  PetscFunctionBeginUser;
  PetscCall(update_ghosts(&labelling->rows, labelling->labels));
  for (PetscInt index = 0; index < labelling->count; index += labelling->sample_stride) {
    const PetscInt row = labelling->block_rows[index];
    const PetscInt label = labelling->labels[row];
    double sums[kMaxComponentCount] = {};
    /* Any labels suit a Dirichlet row. */
    if (get_row_part(&labelling->rows, row, 0).count <= 1) continue;
    sum_row_by_label(&labelling->rows, row, labelling->labels, sums);
    const double diagonal = get_diagonal_entry(&labelling->rows, row);
    double cross_component_sum = 0;
    for (PetscInt other = 0; other < kMaxComponentCount; ++other)
      cross_component_sum += other == label ? 0 : fabs(sums[other]);
    if (label >= 0 && sums[label] == diagonal && cross_component_sum == 0) continue;
    excess_pass_count +=
        (label >= 0 && cross_component_sum < kMaxCrossSumRatio * fabs(diagonal)) - kMinValidShare;
  }
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &excess_pass_count, 1, MPI_DOUBLE, MPI_SUM,
                             labelling->rows.comm));
  *are_valid = excess_pass_count > 0;
  PetscFunctionReturn(0);
}

/* The entries in a row's own component cancel its diagonal entry, and the others cancel out. */
static void complete_labels(const Labelling* labelling, PetscInt component_count,
                            PetscInt* components) {
  for (PetscInt row = 0; row < labelling->rows.row_count; ++row) {
    double sums[kMaxComponentCount] = {};
    components[row] = labelling->labels[row];
    if (components[row] != kUnlabelled) continue;
    sum_row_by_label(&labelling->rows, row, labelling->labels, sums);
    const double diagonal = get_diagonal_entry(&labelling->rows, row);
    components[row] = 0;
    for (PetscInt component = 1; component < component_count; ++component) {
      if (diagonal * sums[component] < diagonal * sums[components[row]])
        components[row] = component;
    }
  }
}

PetscErrorCode find_components(Mat aij, IS block_rows, PetscInt** components) {
  static const struct {
    void (*label_rows)(Labelling*, PetscInt);
    PetscInt component_count;
  } methods[] = {
      {label_by_pattern, 3}, {label_by_pattern, 2}, {label_by_position, 3}, {label_by_position, 2}};
  Labelling labelling = {};
  PetscInt global_count = 0;
  PetscFunctionBeginUser;
  *components = nullptr;
  PetscCall(ISGetSize(block_rows, &global_count));
  labelling.sample_stride = get_sample_stride(global_count);
  PetscCall(get_ghosted_rows(aij, &labelling.rows));
  PetscCall(create_block_numbering(&labelling.rows, block_rows, &labelling.labels));
  PetscCall(PetscMalloc1(labelling.rows.row_count, &labelling.block_rows));
  for (PetscInt row = 0; row < labelling.rows.row_count; ++row) {
    if (labelling.labels[row] >= 0) labelling.block_rows[labelling.count++] = row;
  }
  for (size_t index = 0; index < PETSC_STATIC_ARRAY_LENGTH(methods) && !*components; ++index) {
    bool are_valid = false;
    methods[index].label_rows(&labelling, methods[index].component_count);
    PetscCall(test_labels(&labelling, &are_valid));
    if (!are_valid) continue;
    /* The extra element keeps the pointer from being NULL on an empty rank. */
    PetscCall(PetscMalloc1(labelling.rows.row_count + 1, components));
    complete_labels(&labelling, methods[index].component_count, *components);
  }
  PetscCall(PetscFree(labelling.block_rows));
  PetscCall(PetscFree(labelling.labels));
  PetscCall(restore_ghosted_rows(&labelling.rows));
  PetscFunctionReturn(0);
}
