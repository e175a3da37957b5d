#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>

#include "features/features.hpp"

namespace solver_advisor::features {

// Optional properties of the mesh and the discretisation, supplied by the application.
class Hints {
 public:
  static constexpr std::array<std::string_view, 6> kNames{
      "dimensions", "components", "order", "refinement_level", "min_mesh_size", "max_mesh_size"};

  // Throws if `name` is not in kNames, or `value` is out of range.
  void set_value(std::string_view name, double value);
  [[nodiscard]] const auto& get_values() const { return values_; }
  // Sets the domain features that the hints determine.
  void add_domain_features(Features& features) const;

 private:
  std::map<std::string, double, std::less<>> values_;
};

}  // namespace solver_advisor::features
