#include "dataset/dataset.hpp"

#include "dataset/synthetic_tables.hpp"

namespace solver_advisor::dataset {
namespace {

using config::find_catalogue_index;
using test::get_error_message;
using test::make_grid_tables;
using ::testing::HasSubstr;

TEST(Dataset, ExcludesInaccurateAndStoppedRunsFromOracle) {
  Tables tables = make_grid_tables({4}, {{"petsc-default", 1}, {"klu", 2}, {"lu-nd", 3}});
  tables.rows[0].outcome = Outcome::inaccurate;
  tables.rows[1].outcome = Outcome::timeout;
  const System system = make_dataset(tables).systems.at(0);
  EXPECT_EQ(system.get_oracle_seconds(), 12);
  EXPECT_EQ(system.get_status(find_catalogue_index("petsc-default")), AttemptStatus::failed);
  EXPECT_EQ(system.get_status(find_catalogue_index("klu")), AttemptStatus::stopped);
  EXPECT_EQ(system.get_status(find_catalogue_index("lu-nd")), AttemptStatus::converged);
  EXPECT_EQ(system.get_status(find_catalogue_index("cg-jacobi")), AttemptStatus::untimed);
}

TEST(Dataset, CensorsSetupTimeOfTimeoutDuringSetup) {
  Tables tables = make_grid_tables({4}, {{"klu", 2}, {"lu-nd", 3}});
  tables.rows[0].outcome = Outcome::timeout;
  tables.rows[0].setup_seconds = base::kUnknown;
  const System system = make_dataset(tables).systems.at(0);
  const CensoredValue& setup = system.attempts[find_catalogue_index("klu")].costs[model::kSetup];
  EXPECT_EQ(setup.value, 8);
  EXPECT_TRUE(setup.is_lower_bound);
}

TEST(Dataset, ListsMatrixWithoutConvergedRunAsUnsolved) {
  Tables tables = make_grid_tables({4, 5}, {{"klu", 1}});
  tables.rows[1].outcome = Outcome::diverged;
  const Dataset dataset = make_dataset(tables);
  EXPECT_EQ(dataset.systems.size(), 1);
  EXPECT_THAT(dataset.unsolved_matrices,
              ::testing::ElementsAre(::testing::Pair("", tables.rows[1].matrix)));
}

TEST(Dataset, RejectsMissingFeatures) {
  EXPECT_THAT(
      get_error_message([] { return make_dataset({make_grid_tables({4}, {{"klu", 1}}).rows}); }),
      HasSubstr("--features-only"));
}

TEST(Dataset, RejectsShellMetacharactersInOptions) {
  Tables tables = make_grid_tables({4}, {{"custom", 1}});
  tables.rows[0].options += "; ls";
  EXPECT_THAT(get_error_message([&] { return make_dataset(tables); }),
              ::testing::StartsWith("custom: "));
}

}  // namespace
}  // namespace solver_advisor::dataset
