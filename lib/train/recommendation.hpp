#pragma once

#include "dataset/dataset.hpp"
#include "train/comparison.hpp"

namespace solver_advisor::train {

// The enumerators are in order of preference. The shipped model needs no configuration and covers
// any matrix; a fixed candidate needs no model file.
enum class Strategy { shipped_model, fixed_candidate, custom_model };

// Mean slowdowns within this relative difference are tied, even if the timings repeat more closely.
inline constexpr double kMinTieMargin = 0.03;

struct Recommendation {
  Strategy strategy;
  // The margin is the median repeat error of the timings, but at least kMinTieMargin.
  double tie_margin;
  // This is true if a less preferred strategy has a lower mean slowdown, within `tie_margin`.
  bool is_tie = false;
};

// Recommends the most preferred strategy whose mean slowdown is within the tie margin of the
// lowest; for captured runs, that is the slowdown of the whole sequences. A fixed candidate has no
// fallback, so it is excluded if it failed on any system.
[[nodiscard]] Recommendation recommend_strategy(const dataset::Dataset& dataset,
                                                const Comparison& comparison);

}  // namespace solver_advisor::train
