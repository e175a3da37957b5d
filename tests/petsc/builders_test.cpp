#include <gmock/gmock.h>
#include <solver_advisor/config.h>

#include <memory>
#include <string>

#include "petsc/petsc_system.hpp"

extern "C" {
#include "petsc/backend/builders.h"
}

namespace solver_advisor::worker {
namespace {

using ::testing::HasSubstr;
using ConfigHandle = std::unique_ptr<solver_advisor_config, void (*)(solver_advisor_config*)>;

ConfigHandle parse_config(const char* id_or_options) {
  solver_advisor_config* config = nullptr;
  if (solver_advisor_config_parse(id_or_options, &config) != SOLVER_ADVISOR_OK)
    throw std::runtime_error(solver_advisor_last_error());
  return {config, solver_advisor_config_destroy};
}

ConfigTraits get_traits(const char* id_or_options) {
  return get_config_traits(parse_config(id_or_options).get());
}

std::string format_options(const char* id_or_options, const char* prefix) {
  char* options = nullptr;
  check_petsc(create_config_options(parse_config(id_or_options).get(), prefix, &options));
  std::string text = options;
  check_petsc(PetscFree(options));
  return text;
}

TEST(BuildersTest, DerivesTraitsFromTheRootNode) {
  EXPECT_TRUE(get_traits("bcgs-ilu0").prefers_baij);
  EXPECT_FALSE(get_traits("bcgs-ilu0-rcm").prefers_baij);
  EXPECT_TRUE(get_traits("cg-jacobi").is_symmetric);
  EXPECT_FALSE(get_traits("bcgs-ssor").has_transpose);
  EXPECT_TRUE(get_traits("superlu").uses_serial_superlu);
  EXPECT_FALSE(get_traits("klu").uses_dense_blas);
}

TEST(BuildersTest, DerivesTraitsFromChildNodes) {
  EXPECT_TRUE(get_traits("gmres-schur").uses_hypre);
  EXPECT_TRUE(get_traits("cg-gamg-sor").requires_nonzero_diagonal);
  const ConfigTraits traits = get_traits("redundant-cholmod");
  EXPECT_TRUE(traits.is_direct && traits.is_symmetric && traits.uses_dense_blas);
}

TEST(BuildersTest, AddsBuilderOptionsUnderTheNodesPrefix) {
  EXPECT_THAT(format_options("redundant-cholmod", "p_"),
              HasSubstr("-p_redundant_mat_cholmod_print 0"));
  EXPECT_THAT(format_options("gmres-schur", ""),
              HasSubstr("-fieldsplit_0_pc_hypre_boomeramg_min_coarse_size 2"));
}

TEST(BuildersTest, OmitsThePrefixFromKluOptions) {
  EXPECT_THAT(format_options("klu-btf", "p_"),
              ::testing::AllOf(HasSubstr(" -p_pc_type lu"), HasSubstr(" -mat_klu_use_btf 1")));
}

}  // namespace
}  // namespace solver_advisor::worker
