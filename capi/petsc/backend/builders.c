#include "backend/builders.h"

#include <string.h>

#include "backend/factor.h"
#include "backend/grid_pc.h"
#include "backend/p_multigrid.h"
#include "blocks/aggregation.h"
#include "blocks/ams.h"
#include "blocks/schur.h"
#include "config_tree.h"
#include "fields.h"
#include "options.h"

/* Completes `pc` after PCSetFromOptions() and before its first PCSetUp(). It is not called again
 * for new matrix values, and `config` is valid only during the call. An error counts as a breakdown
 * of the configuration. */
typedef PetscErrorCode Builder(const BuildContext* context, const solver_advisor_config* config,
                               PC pc);

static const char* get_factor_package(const solver_advisor_config* config) {
  return find_parameter(config, "pc_factor_mat_solver_type");
}

static PetscErrorCode build_cholesky(const BuildContext* /*context*/,
                                     const solver_advisor_config* config, PC pc) {
  const char* package = get_factor_package(config);
  return package && strcmp(package, MATSOLVERCHOLMOD) == 0 ? wrap_cholmod_setup(pc) : 0;
}

/* Two fields of the application always define the split. More than two do so only if the
 * configuration does not define its own. */
static PetscErrorCode build_field_split(const BuildContext* context,
                                        const solver_advisor_config* config, PC pc) {
  const bool defines_split = find_parameter(config, "pc_fieldsplit_detect_saddle_point") ||
                             find_parameter(config, "pc_fieldsplit_0_fields");
  PetscInt field_count = 0;
  IS* fields = nullptr;
  PetscErrorCode error = 0;
  PetscFunctionBeginUser;
  PetscCall(create_fields(context->ksp, &field_count, &fields));
  if (field_count == 2 || (field_count > 2 && !defines_split))
    error = set_split_fields(pc, context->matrix, field_count, fields);
  PetscCall(destroy_fields(field_count, &fields));
  PetscFunctionReturn(error);
}

static PetscErrorCode run_builder(const BuildContext* context, const solver_advisor_config* config,
                                  PC pc);

static PetscErrorCode build_redundant(const BuildContext* context,
                                      const solver_advisor_config* config, PC pc) {
  KSP inner_ksp = nullptr;
  PC inner_pc = nullptr;
  PetscFunctionBeginUser;
  PetscCall(PCRedundantGetKSP(pc, &inner_ksp));
  PetscCall(KSPSetFromOptions(inner_ksp));
  PetscCall(KSPGetPC(inner_ksp, &inner_pc));
  PetscCall(get_child_count(config) > 0 ? run_builder(context, get_child(config, 0), inner_pc)
                                        : catch_setup_errors(inner_pc));
  PetscFunctionReturn(0);
}

typedef struct {
  /* The result of solver_advisor_config_get_preconditioner(). */
  const char* name;
  /* The PC type to create if `name` is no PETSc type, such as PCSHELL or PCMG. */
  const char* petsc_type;
  /* NULL if the options suffice. */
  Builder* build;
  /* Options to add, without a prefix. */
  const char* extra_options;
  /* Its children act on blocks that it extracts, so they require nothing of the whole matrix. */
  bool extracts_blocks;
  /* The rest are as in ConfigTraits. */
  bool is_symmetric;
  bool has_transpose;
  bool prefers_baij;
  bool requires_nonzero_diagonal;
  bool uses_dense_blas;
  bool uses_hypre;
} PreconditionerEntry;

/* A preconditioner without a row is built from its options, and has none of the properties. */
static const PreconditionerEntry preconditioners[] = {
    {"advisor_aggregation", .petsc_type = PCSHELL, .build = build_aggregation,
     .requires_nonzero_diagonal = true, .uses_dense_blas = true},
    {"advisor_ams", .petsc_type = PCSHELL, .build = build_ams,
     .extra_options = "-ams_pc_type hypre -ams_pc_hypre_type ams -ams_pc_hypre_ams_print_level 0",
     .uses_hypre = true},
    {"advisor_schur", .petsc_type = PCSHELL, .build = build_schur, .extracts_blocks = true},
    {PCASM, .has_transpose = true},
    {PCBJACOBI, .has_transpose = true, .prefers_baij = true},
    {PCCHOLESKY, .build = build_cholesky, .is_symmetric = true},
    {PCFIELDSPLIT, .build = build_field_split},
    {PCGAMG, .has_transpose = true, .uses_dense_blas = true},
    /* A singular matrix can coarsen to a single zero. BoomerAMG then raises an error while it holds
     * two vectors, after which its PC cannot be destroyed. */
    {PCHYPRE, .extra_options = "-pc_hypre_boomeramg_min_coarse_size 2", .uses_hypre = true},
    {PCICC, .is_symmetric = true},
    {PCILU, .has_transpose = true, .prefers_baij = true},
    {PCJACOBI, .has_transpose = true, .prefers_baij = true},
    {PCKSP, .uses_dense_blas = true},
    {PCLU, .has_transpose = true},
    {PCMG, .uses_dense_blas = true},
    {PCML, .uses_dense_blas = true},
    {PCNONE, .has_transpose = true, .prefers_baij = true},
    {PCPBJACOBI, .has_transpose = true},
    {PCREDUNDANT, .build = build_redundant, .has_transpose = true},
    {PCSOR, .requires_nonzero_diagonal = true},
    {PCSVD, .uses_dense_blas = true},
    {"advisor_grid", .petsc_type = PCSHELL, .build = build_grid_multigrid},
    {"advisor_p_multigrid", .petsc_type = PCMG, .build = build_p_multigrid,
     .extra_options = "-pc_mg_levels 2 -pc_mg_galerkin both", .is_symmetric = true,
     .uses_dense_blas = true},
};

typedef struct {
  /* The value of -pc_factor_mat_solver_type. */
  const char* name;
  const char* extra_options;
  bool lacks_transpose;
  bool avoids_dense_blas;
} PackageEntry;

static const PackageEntry factor_packages[] = {
    /* CHOLMOD would print a warning about an indefinite matrix. */
    {MATSOLVERCHOLMOD, .extra_options = "-mat_cholmod_print 0"},
    {MATSOLVERKLU, .avoids_dense_blas = true},
    {MATSOLVERPETSC, .avoids_dense_blas = true},
    {MATSOLVERSUPERLU_DIST, .lacks_transpose = true},
};

static PreconditionerEntry find_preconditioner_entry(const solver_advisor_config* config) {
  const char* name = get_preconditioner(config);
  for (size_t index = 0; index < PETSC_STATIC_ARRAY_LENGTH(preconditioners); ++index) {
    if (strcmp(preconditioners[index].name, name) == 0) return preconditioners[index];
  }
  return (PreconditionerEntry){.name = name};
}

static PackageEntry find_package_entry(const char* name) {
  for (size_t index = 0; index < PETSC_STATIC_ARRAY_LENGTH(factor_packages); ++index) {
    if (strcmp(factor_packages[index].name, name) == 0) return factor_packages[index];
  }
  return (PackageEntry){.name = name};
}

static void accumulate_traits(const solver_advisor_config* node, ConfigTraits* traits) {
  const PreconditionerEntry entry = find_preconditioner_entry(node);
  const char* package = get_factor_package(node);
  /* A nested solver that keeps PETSc's default preconditioner has no name. */
  if (*entry.name) {
    traits->is_symmetric |= entry.is_symmetric;
    traits->has_transpose &= entry.has_transpose;
    traits->prefers_baij &= entry.prefers_baij;
    traits->requires_nonzero_diagonal |= entry.requires_nonzero_diagonal;
    traits->uses_dense_blas |= entry.uses_dense_blas;
    traits->uses_hypre |= entry.uses_hypre;
  }
  if (package || find_parameter(node, "pc_factor_mat_ordering_type")) traits->prefers_baij = false;
  if (package) {
    const PackageEntry package_entry = find_package_entry(package);
    traits->has_factor_package = true;
    traits->has_transpose &= !package_entry.lacks_transpose;
    traits->uses_dense_blas |= !package_entry.avoids_dense_blas;
    traits->uses_serial_superlu |= strcmp(package, MATSOLVERSUPERLU) == 0;
  }
  const ConfigTraits parent_traits = *traits;
  for (int64_t index = 0; index < get_child_count(node); ++index)
    accumulate_traits(get_child(node, index), traits);
  if (entry.extracts_blocks) {
    traits->is_symmetric = parent_traits.is_symmetric;
    traits->requires_nonzero_diagonal = parent_traits.requires_nonzero_diagonal;
  }
}

ConfigTraits get_config_traits(const solver_advisor_config* config) {
  const char* method = get_krylov_method(config);
  ConfigTraits traits = {.is_direct = strcmp(method, "direct") == 0,
                         .is_symmetric = is_symmetric_method(method),
                         .has_transpose = true,
                         .prefers_baij = true};
  accumulate_traits(config, &traits);
  return traits;
}

bool is_symmetric_method(const char* method) {
  return strcmp(method, KSPCG) == 0 || strcmp(method, KSPMINRES) == 0;
}

static PetscErrorCode append_builder_options(const solver_advisor_config* node,
                                             const char* root_prefix, char** options) {
  const PreconditionerEntry entry = find_preconditioner_entry(node);
  const char* package = get_factor_package(node);
  char prefix[PETSC_MAX_OPTION_NAME];
  PetscFunctionBeginUser;
  PetscCall(PetscSNPrintf(prefix, sizeof prefix, "%s%s", root_prefix, get_node_prefix(node)));
  /* The last value of an option applies, so this one replaces the preconditioner's name. */
  if (entry.petsc_type) {
    PetscCall(append_options("-pc_type", prefix, options));
    PetscCall(append_options(entry.petsc_type, prefix, options));
  }
  PetscCall(append_options(entry.extra_options, prefix, options));
  if (package)
    PetscCall(append_options(find_package_entry(package).extra_options, prefix, options));
  for (int64_t index = 0; index < get_child_count(node); ++index)
    PetscCall(append_builder_options(get_child(node, index), root_prefix, options));
  PetscFunctionReturn(0);
}

PetscErrorCode create_config_options(const solver_advisor_config* config, const char* prefix,
                                     char** options) {
  PetscFunctionBeginUser;
  PetscCall(PetscStrallocpy("", options));
  PetscCall(append_options(get_config_options(config), prefix, options));
  PetscCall(append_builder_options(config, prefix, options));
  PetscFunctionReturn(0);
}

/* Runs the builder of one node on a PC whose options have been read. PETSc creates most nested PCs
 * during the set-up, so the builder of a child runs only if its parent's builder calls this. */
static PetscErrorCode run_builder(const BuildContext* context, const solver_advisor_config* config,
                                  PC pc) {
  const PreconditionerEntry entry = find_preconditioner_entry(config);
  PetscBool has_expected_type = PETSC_FALSE;
  PetscFunctionBeginUser;
  /* The user's options may have replaced the type of a nested PC. */
  PetscCall(PetscObjectTypeCompare(
      (PetscObject)pc, entry.petsc_type ? entry.petsc_type : entry.name, &has_expected_type));
  if (entry.build && has_expected_type) PetscCall(entry.build(context, config, pc));
  PetscCall(catch_setup_errors(pc));
  PetscFunctionReturn(0);
}

PetscErrorCode build_pc(const BuildContext* context, const solver_advisor_config* config, PC pc) {
  PetscFunctionBeginUser;
  PetscCall(PCSetFromOptions(pc));
  PetscCall(run_builder(context, config, pc));
  PetscFunctionReturn(0);
}
