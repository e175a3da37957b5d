#include "train/index_training.hpp"

#include <cmath>
#include <ranges>

#include "advise/training_index.hpp"

namespace solver_advisor::train {

model::TrainingIndex build_training_index(const std::vector<dataset::System>& systems,
                                          const advise::LoadedModel& loaded_model) {
  model::TrainingIndex index{
      .inputs = std::vector<std::int8_t>(systems.size() * loaded_model.input_features.size())};
  for (const auto& [system_index, system] : std::views::enumerate(systems)) {
    index.names.push_back(system.name);
    const std::vector<std::int8_t> inputs =
        advise::quantise_inputs(loaded_model.compute_inputs(system.features));
    for (std::size_t input_index = 0; input_index < loaded_model.input_features.size();
         ++input_index)
      index.inputs[input_index * systems.size() + system_index] = inputs[input_index];
    for (std::size_t candidate_index = 0; candidate_index < system.seconds.size();
         ++candidate_index) {
      const std::uint8_t unsolved_code = system.was_timed(candidate_index)
                                             ? model::TrainingIndex::kUnsolved
                                             : model::TrainingIndex::kNotTimed;
      index.slowdowns.push_back(system.was_solved_by(candidate_index)
                                    ? static_cast<std::uint8_t>(std::lround(
                                          10 * system.compute_slowdown(candidate_index)))
                                    : unsolved_code);
    }
  }
  return index;
}

}  // namespace solver_advisor::train
