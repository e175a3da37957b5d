#pragma once

#include <string>
#include <vector>

namespace solver_advisor::bench {

struct Series {
  std::string name;
  // A series has one non-negative value per category.
  std::vector<double> values;
};

// The strings are written to the SVG without escaping, so they must not contain user input.
struct BarChart {
  std::string category_title;
  std::string value_title;
  std::vector<std::string> categories;
  std::vector<Series> series;
};

[[nodiscard]] std::string to_svg(const BarChart& chart);

}  // namespace solver_advisor::bench
