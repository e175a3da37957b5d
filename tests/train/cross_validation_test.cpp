#include "train/cross_validation.hpp"

#include "train/synthetic_dataset.hpp"

namespace solver_advisor::train {
namespace {

TEST(CrossValidation, VisitsEachSystemOnceWithModelOfOtherFolds) {
  dataset::Dataset dataset;
  for (const char* family : {"a", "b", "c", "d"})
    dataset.systems.push_back(test::make_synthetic_system(100, family));
  // The provenance of the stub model lists the families of its training set.
  const auto train_stub = [](const dataset::Dataset& training_set) {
    model::Model model = advise::Advisor::get_shipped().get_model();
    model.provenance.clear();
    for (const dataset::System& system : training_set.systems) model.provenance += system.family;
    return model;
  };
  std::vector<std::string> training_families(dataset.systems.size());
  cross_validate(dataset, std::vector{0, 1, 0, 2}, train_stub,
                 [&](const advise::Advisor& advisor, std::size_t system_index) {
                   training_families[system_index] += advisor.get_model().provenance;
                 });
  EXPECT_THAT(training_families, ::testing::ElementsAre("bd", "acd", "bd", "abc"));
}

}  // namespace
}  // namespace solver_advisor::train
