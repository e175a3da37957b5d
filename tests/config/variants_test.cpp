#include "config/variants.hpp"

#include <gmock/gmock.h>

#include "config/catalogue.hpp"
#include "config/petsc_options.hpp"
#include "config/safeguards.hpp"

namespace solver_advisor::config {
namespace {

using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::vector<std::string> list_catalogue_neighbours(std::string_view id, double iteration_count) {
  return list_neighbour_ids(resolve_solver_config(get_base_id(id)), id, iteration_count);
}

TEST(Variants, NeighboursDifferByOneStepOfOneParameter) {
  EXPECT_THAT(list_catalogue_neighbours("gmres-ilu1", 50),
              ElementsAre("gmres-ilu1:fill=0", "gmres-ilu1:fill=2", "gmres-ilu1:restart=15",
                          "gmres-ilu1:restart=60"));
  EXPECT_THAT(list_catalogue_neighbours("gmres-ilu1:fill=0:restart=100", 50),
              ElementsAre("gmres-ilu1:restart=100", "gmres-ilu1:fill=0:restart=60"));
  EXPECT_THAT(list_catalogue_neighbours("gmres-none", 10), IsEmpty());
  EXPECT_THAT(list_catalogue_neighbours("gmres-lu-shift", 50), IsEmpty());
}

TEST(Variants, SetsTheOptionOfTheNodeThatHasTheParameter) {
  const Variant variant =
      make_variant(resolve_solver_config("bcgs-bjacobi-ilu0"), "bcgs-bjacobi-ilu0:fill=2").value();
  EXPECT_THAT(to_petsc_options(variant.config), HasSubstr(" -sub_pc_factor_levels 2"));
  EXPECT_GT(variant.factors.memory, 1);
  EXPECT_LT(variant.factors.iteration_count, 1);

  SolverConfig grid = parse_petsc_options("-ksp_type cg -pc_type advisor_grid");
  grid.id = "grid:cg";
  EXPECT_EQ(get_base_id("grid:cg:sweeps=2:cycle=w"), grid.id);
  EXPECT_THAT(to_petsc_options(make_variant(grid, "grid:cg:sweeps=2:cycle=w").value().config),
              EndsWith("-pc_advisor_grid_sweeps 2 -pc_advisor_grid_cycle w"));
}

TEST(Variants, EveryNeighbourInTheCatalogueHasOtherOptions) {
  for (const CatalogueEntry& entry : get_built_in_catalogue()) {
    const SolverConfig base = parse_safe_config(entry);
    for (const std::string& id : list_neighbour_ids(base, base.id, 100))
      EXPECT_NE(to_petsc_options(make_variant(base, id).value().config), to_petsc_options(base));
  }
}

TEST(Variants, RejectsAnIdThatNoTrialCanProduce) {
  for (const char* id : {"cg-icc0", "cg-icc0:fill=0", "cg-icc0:fill=9", "cg-icc0:sweeps=2",
                         "cg-icc0:fill=1:fill=2", "cg-icc1:fill=2", "cg-icc0:=", "="})
    EXPECT_FALSE(make_variant(resolve_solver_config("cg-icc0"), id)) << id;
}

}  // namespace
}  // namespace solver_advisor::config
