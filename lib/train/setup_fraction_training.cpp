#include "train/setup_fraction_training.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/statistics.hpp"

namespace solver_advisor::train {

std::vector<float> fit_numeric_setup_fractions(const std::vector<dataset::System>& systems,
                                               const advise::LoadedModel& loaded,
                                               const advise::LoadedModel* initial_model) {
  constexpr std::size_t kMinSampleCount = 3;
  std::vector<float> fractions(loaded.configs.size(), 1);
  for (const auto [index, fraction] : std::views::enumerate(fractions)) {
    std::vector<double> samples;
    for (const dataset::System& system : systems) {
      const double sample = system.attempts[index].numeric_setup_fraction;
      if (std::isfinite(sample)) samples.push_back(sample);
    }
    if (samples.size() >= kMinSampleCount) {
      fraction = static_cast<float>(std::clamp(base::compute_median(samples), 0.0, 1.0));
    } else if (initial_model != nullptr) {
      fraction =
          initial_model->model
              .numeric_setup_fractions[initial_model->find_nearest_index(loaded.configs[index])];
    }
  }
  return fractions;
}

}  // namespace solver_advisor::train
