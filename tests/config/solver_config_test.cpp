#include "config/solver_config.hpp"

#include <set>

#include "config/catalogue.hpp"
#include "config/description.hpp"
#include "config/petsc_options.hpp"
#include "config/safeguards.hpp"
#include "config/similarity.hpp"
#include "support/support.hpp"

namespace solver_advisor::config {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(Catalogue, HasDistinctIdsAndOptions) {
  std::set<std::string> ids;
  std::set<std::string> options;
  for (const CatalogueEntry& entry : get_built_in_catalogue()) {
    EXPECT_TRUE(ids.insert(entry.id).second) << entry.id;
    EXPECT_TRUE(options.insert(entry.options).second) << entry.id;
  }
}

TEST(PetscOptions, PrintsEveryCatalogueEntryAsItIsStored) {
  for (const CatalogueEntry& entry : get_built_in_catalogue())
    EXPECT_EQ(to_petsc_options(parse_solver_config(entry)), entry.options);
}

TEST(PetscOptions, ParsesNestedPrefixesIntoChildren) {
  const SolverConfig config = parse_petsc_options(
      "-pc_type fieldsplit -fieldsplit_velocity_pc_type bjacobi "
      "-fieldsplit_velocity_sub_pc_factor_levels 2 -fieldsplit_1_ksp_type preonly");
  ASSERT_EQ(config.children.size(), 2);
  EXPECT_EQ(config.children[1].krylov_method, "preonly");
  const SolverConfig& subdomain = config.children[0].children.at(0);
  EXPECT_EQ(subdomain.prefix, "fieldsplit_velocity_sub_");
  EXPECT_THAT(subdomain.parameters, ElementsAre(Parameter{"pc_factor_levels", "2"}));
}

TEST(PetscOptions, DistinguishesPcSideFromTheInnerSolverOfPcksp) {
  const SolverConfig config =
      parse_petsc_options("-ksp_pc_side right -pc_type ksp -ksp_pc_type sor -ksp_ksp_max_it 3");
  EXPECT_EQ(config.get_value("ksp_pc_side"), "right");
  EXPECT_EQ(config.children.at(0).preconditioner, "sor");
  EXPECT_EQ(config.children.at(0).get_value("ksp_max_it"), "3");
}

TEST(PetscOptions, ParsesFlagsNegativeValuesAndRepeatedNames) {
  const SolverConfig config = parse_petsc_options(
      "-PC_TYPE ILU -pc_gamg_threshold 1 -pc_sor_forward -pc_gamg_threshold -1");
  EXPECT_EQ(to_petsc_options(config), "-pc_type ilu -pc_gamg_threshold -1 -pc_sor_forward");
}

TEST(PetscOptions, PrefixesAllOptionsExceptThoseOfKlu) {
  EXPECT_EQ(to_petsc_options(parse_petsc_options("-pc_type lu -mat_klu_use_btf 1"), "p_"),
            "-p_pc_type lu -mat_klu_use_btf 1");
}

TEST(ResolveSolverConfig, GivesTheSameTreeForAnIdAndForItsOptions) {
  for (const char* id : {"diagonal", "gmres-lu-shift", "cg-bjacobi-icc0", "gmres-schur"}) {
    const SolverConfig config = resolve_solver_config(id);
    EXPECT_EQ(resolve_solver_config(to_petsc_options(config)), config) << id;
  }
}

TEST(ResolveSolverConfig, RejectsAnUnknownId) {
  EXPECT_THAT(test::get_error_message([] { return resolve_solver_config("cg-ic"); }),
              HasSubstr("no candidate 'cg-ic'"));
}

TEST(Safeguards, BoundTheShiftOfASubdomainSolver) {
  EXPECT_EQ(bound_factor_shifts("-pc_type bjacobi -sub_pc_type icc"),
            "-pc_type bjacobi -sub_pc_type icc -sub_pc_factor_shift_type nonzero");
}

TEST(AttributeDistance, RanksTheFamilyAboveTheKrylovMethod) {
  const SolverConfig config = resolve_solver_config("bcgs-ilu1");
  EXPECT_EQ(compute_attribute_distance(config, config), 0);
  EXPECT_LT(compute_attribute_distance(config, resolve_solver_config("cg-icc3-rcm")),
            compute_attribute_distance(config, resolve_solver_config("bcgs-jacobi")));
}

TEST(DescribeSolver, NamesMethodPreconditionerAndOrdering) {
  EXPECT_EQ(describe_solver(resolve_solver_config("cg-icc2-rcm")),
            "CG with incomplete Cholesky IC(2) in reverse Cuthill-McKee ordering");
  EXPECT_EQ(describe_solver(resolve_solver_config("umfpack")), "sparse LU by UMFPACK");
}

}  // namespace
}  // namespace solver_advisor::config
