#include "train/cross_validation.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "platform/parallel.hpp"

namespace solver_advisor::train {

void cross_validate(const dataset::Dataset& dataset, std::span<const int> fold_indices,
                    const Trainer& train, const HeldOutVisitor& visit) {
  const std::size_t fold_count = 1 + std::ranges::max(fold_indices);
  platform::for_each_in_parallel(fold_count, [&](std::size_t held_out_fold) {
    dataset::Dataset training_set{.catalogue = dataset.catalogue};
    for (const auto& [system, fold] : std::views::zip(dataset.systems, fold_indices)) {
      if (std::cmp_not_equal(fold, held_out_fold)) training_set.systems.push_back(system);
    }
    const advise::Advisor advisor(train(std::move(training_set)));
    for (const auto& [system_index, fold] : std::views::enumerate(fold_indices)) {
      if (std::cmp_equal(fold, held_out_fold)) visit(advisor, system_index);
    }
  });
}

}  // namespace solver_advisor::train
