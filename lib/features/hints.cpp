#include "features/hints.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

namespace solver_advisor::features {

void Hints::set_value(std::string_view name, double value) {
  if (!std::ranges::contains(kNames, name)) {
    base::throw_error(base::ErrorCode::invalid_argument, "there is no hint '{}'. The hints are {}.",
                      base::make_excerpt(name),
                      base::join_strings({kNames.begin(), kNames.end()}, ", "));
  }
  const bool is_length = name.ends_with("mesh_size");
  const double min_value = name == "refinement_level" || name == "order" ? 0 : 1;
  if (!std::isfinite(value) ||
      (is_length ? value <= 0 : value < min_value || value != std::floor(value))) {
    base::throw_error(
        base::ErrorCode::invalid_argument, "the hint {} is {}, but must be {}.", name, value,
        is_length ? "a positive length" : base::format("an integer of at least {}", min_value));
  }
  values_.insert_or_assign(std::string(name), value);
}

void Hints::add_domain_features(Features& features) const {
  using enum Feature;
  if (values_.empty()) return;
  const auto get_hint = [&](std::string_view name, double default_value = base::kUnknown) {
    const auto match = values_.find(name);
    return match == values_.end() ? default_value : match->second;
  };
  features[dimensions] = get_hint("dimensions");
  features[nodes] = features[rows] / get_hint("components", 1);
  features[order] = get_hint("order");
  features[refinement_level] = get_hint("refinement_level");
  features[sqrt_condition_from_nodes] =
      std::exp(std::log(features[nodes]) / get_hint("dimensions"));
  features[sqrt_condition_from_min_size] = 1 / get_hint("min_mesh_size");
  features[sqrt_condition_from_max_size] = 1 / get_hint("max_mesh_size");
}

}  // namespace solver_advisor::features
