#include "train/sequence_cost.hpp"

#include <gmock/gmock.h>

#include "train/scoring.hpp"
#include "train/synthetic_dataset.hpp"

namespace solver_advisor::train {
namespace {

// Here lu-nd takes 15.84 ms for its setup and 0.16 ms for a solve; cg-jacobi takes 0.04 and 3.96
// ms.
dataset::System make_captured_system(const char* name, const char* hash) {
  dataset::System system = test::make_synthetic_system(4000);
  system.name = name;
  system.hash = hash;
  for (dataset::Attempt& attempt : system.attempts) attempt.numeric_setup_fraction = 0.5;
  return system;
}

double score_jacobi_run(const char* last_hash) {
  const std::vector systems{make_captured_system("heat_0000000007_000001", "p00000001v00000001v1"),
                            make_captured_system("heat_0000000007_000100", last_hash)};
  const Selections selections{"", std::vector(2, config::find_catalogue_index("cg-jacobi"))};
  return compute_score(dataset::get_system_pointers(systems), selections).sequence_slowdown;
}

TEST(SequenceCost, GroupsTheCapturesOfOneSolverAndRun) {
  std::vector<dataset::System> systems;
  for (const char* name : {"a_b_0000000007_000002", "a_b_0000000008_000003", "mesh_10_000020",
                           "a_b_0000000007_000040_failed", "c_0000000007_000005", "_", ""})
    systems.push_back(make_captured_system(name, ""));
  std::vector<std::pair<std::size_t, double>> sizes;
  for (const Sequence& sequence : find_sequences(dataset::get_system_pointers(systems)))
    sizes.emplace_back(sequence.system_indices.size(), sequence.solve_count);
  EXPECT_EQ(sizes, (decltype(sizes){{2, 40}, {1, 3}, {1, 1}, {1, 5}, {1, 1}, {1, 1}}));
}

TEST(SequenceCost, AmortisesOnlyTheSetupThatTheMatricesShare) {
  EXPECT_NEAR(score_jacobi_run("p00000001v00000001v2"), 10, 1e-9);
  EXPECT_DOUBLE_EQ(score_jacobi_run("p00000001v00000002v2"), 1);
  const dataset::System system = make_captured_system("", "");
  const std::vector lu_index{config::find_catalogue_index("lu-nd")};
  EXPECT_NEAR((Sequence{{0}, 100, true}.compute_slowdown({&system}, lu_index)),
              (0.16 + 15.84 * 0.505) / (3.96 + 0.04 * 0.505), 1e-9);
  EXPECT_NEAR((Sequence{{0}, 100, true, true}.compute_slowdown({&system}, lu_index)), 4, 1e-9);
}

}  // namespace
}  // namespace solver_advisor::train
