#pragma once

#include <string>
#include <vector>

#include "base/statistics.hpp"
#include "cli/report/page.hpp"
#include "sparse/matrix.hpp"

// These functions render inline SVG. Axes are scaled to the data. A point is omitted if it is not
// finite, or not positive on a logarithmic axis.
namespace solver_advisor::cli::report {

struct Axis {
  std::string label;
  bool is_logarithmic = false;
};

struct Point {
  double x;
  double y;
  // The name is shown as a tooltip.
  std::string name;
};

enum class Style { line, dots, labelled_dots, reference_line };

struct Series {
  // A series with an empty name has no legend entry.
  std::string name;
  Style style = Style::line;
  std::vector<Point> points;
};

[[nodiscard]] Html render_plot(const Axis& x_axis, const Axis& y_axis,
                               const std::vector<Series>& series_list);

// A horizontal bar from `lower` to `upper`, with two markers that are omitted if NaN.
struct IntervalRow {
  std::string name;
  double lower;
  double upper;
  double ring_marker = base::kUnknown;
  double diamond_marker = base::kUnknown;
  bool is_dimmed = false;
};

[[nodiscard]] Html render_interval_plot(const Axis& x_axis, const std::vector<IntervalRow>& rows);

[[nodiscard]] Html render_spy_plot(const sparse::Matrix& matrix);

}  // namespace solver_advisor::cli::report
