#include "cli/report/plots.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/format.hpp"

namespace solver_advisor::cli::report {
namespace {

constexpr double kWidth = 560;
constexpr double kLineHeight = 17;
// The palette is based on that of Okabe and Ito, which colour-blind readers can distinguish.
constexpr std::array kColours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                              "#e69f00", "#56b4e9", "#333333", "#9aa5b1"};

// Maps data values to pixel coordinates between `start` and `end`.
class Scale {
 public:
  Scale(const Axis& axis, const std::vector<double>& values, double start, double end)
      : is_logarithmic_(axis.is_logarithmic), start_(start), end_(end) {
    for (const double value : values) {
      if (!std::isfinite(transform_value(value))) continue;
      low_ = std::min(low_, transform_value(value));
      high_ = std::max(high_, transform_value(value));
    }
    if (low_ > high_) low_ = high_ = 0;
    const double margin = high_ - low_ > 1e-6 * (1 + std::abs(low_)) ? (high_ - low_) / 25 : 0.5;
    low_ -= margin;
    high_ += margin;
  }

  [[nodiscard]] double to_pixel(double value) const {
    return start_ + (end_ - start_) * (transform_value(value) - low_) / (high_ - low_);
  }

  [[nodiscard]] std::vector<double> compute_ticks() const {
    const double range = high_ - low_;
    if (!is_logarithmic_) return list_multiples(low_, high_, round_up_step(range / 7));
    if (range < 0.7) {
      const double first = std::pow(10, low_);
      const double last = std::pow(10, high_);
      return list_multiples(first, last, round_up_step((last - first) / 6));
    }
    std::vector<double> values;
    for (const double exponent : list_multiples(std::floor(low_), high_, std::ceil(range / 8))) {
      for (const double digit : range < 2.5 ? std::vector{1., 2., 5.} : std::vector{1.})
        values.push_back(digit * std::pow(10, exponent));
    }
    std::erase_if(values, [&](double value) {
      return transform_value(value) < low_ || transform_value(value) > high_;
    });
    return values;
  }

 private:
  [[nodiscard]] double transform_value(double value) const {
    return is_logarithmic_ ? std::log10(value) : value;
  }

  static double round_up_step(double min_step) {
    const double power = std::pow(10, std::ceil(std::log10(min_step)));
    if (min_step <= power / 5) return power / 5;
    return min_step <= power / 2 ? power / 2 : power;
  }

  static std::vector<double> list_multiples(double lower, double upper, double step) {
    std::vector<double> values;
    for (auto count = std::llround(std::ceil(lower / step));
         static_cast<double>(count) * step <= upper; ++count)
      values.push_back(static_cast<double>(count) * step);
    return values;
  }

  bool is_logarithmic_;
  double start_;
  double end_;
  double low_ = base::kInfinity;
  double high_ = -base::kInfinity;
};

// Truncates `text` after `max_length` bytes, at a UTF-8 boundary, and then adds it as a tooltip.
std::string render_label(double x, double y, std::string_view text, const char* anchor,
                         std::size_t max_length = 44) {
  std::size_t length = std::min(text.size(), max_length);
  while (length < text.size() && (text[length] & 0xC0) == 0x80) ++length;
  return base::format(
      "<text x={:.1f} y={:.1f} text-anchor={}>{}{}</text>\n", x, y + 4, anchor,
      escape_html(text.substr(0, length)),
      length < text.size() ? "&hellip;<title>" + escape_html(text) + "</title>" : "");
}

std::string render_x_grid(const Axis& axis, const Scale& x_scale, double left, double bottom) {
  std::string svg = render_label((left + kWidth) / 2, bottom + 30, axis.label, "middle", 80);
  for (const double tick : x_scale.compute_ticks()) {
    svg += base::format("<path class=grid d='M{:.1f} 0V{}'/>", x_scale.to_pixel(tick), bottom) +
           render_label(x_scale.to_pixel(tick), bottom + 12, base::format("{:g}", tick), "middle");
  }
  return svg;
}

Html render_svg(std::string_view description, double height, const std::string& svg) {
  return {base::format("<svg role=img aria-label='{}' viewBox='0 0 {} {}'>\n{}</svg>\n",
                       escape_html(description), kWidth, height, svg)};
}

struct LabelBox {
  double left;
  double right;
  double y;
};

struct Canvas {
  Scale x_scale;
  Scale y_scale;
  // A point label is omitted if it would overlap one of these.
  std::vector<LabelBox> label_boxes;

  std::string render_point_label(const Point& point) {
    const double width = 6.5 * static_cast<double>(std::min<std::size_t>(point.name.size(), 44));
    const double left = x_scale.to_pixel(point.x) +
                        (x_scale.to_pixel(point.x) + width + 8 < kWidth ? 7 : -7 - width);
    if (std::ranges::any_of(label_boxes, [&](const LabelBox& other) {
          return left < other.right && other.left < left + width &&
                 std::abs(other.y - y_scale.to_pixel(point.y)) < 12;
        }))
      return "";
    label_boxes.push_back({left, left + width, y_scale.to_pixel(point.y)});
    return render_label(left, y_scale.to_pixel(point.y), point.name, "start");
  }

  std::string render_series(const Series& series, const char* colour) {
    std::string svg;
    std::string vertices;
    for (const Point& point : series.points) {
      if (!std::isfinite(x_scale.to_pixel(point.x) + y_scale.to_pixel(point.y))) continue;
      vertices +=
          base::format("{:.1f},{:.1f} ", x_scale.to_pixel(point.x), y_scale.to_pixel(point.y));
      if (series.style == Style::labelled_dots) svg += render_point_label(point);
      if (series.style != Style::dots && series.style != Style::labelled_dots) continue;
      svg += base::format(
          "<circle cx={:.1f} cy={:.1f} r=3.5 fill='{}' opacity=.7><title>{}</title></circle>\n",
          x_scale.to_pixel(point.x), y_scale.to_pixel(point.y), colour, escape_html(point.name));
    }
    if (series.style == Style::reference_line)
      return base::format("<polyline points='{}' stroke='#566475' stroke-dasharray='4 4'/>",
                          vertices);
    if (series.style != Style::line) return svg;
    return base::format(
        "<polyline points='{}' fill=none stroke='{}' stroke-width=2><title>{}</title></polyline>\n",
        vertices, colour, escape_html(series.name));
  }
};

}  // namespace

Html render_plot(const Axis& x_axis, const Axis& y_axis, const std::vector<Series>& series_list) {
  constexpr double kLeft = 66;
  constexpr double kBottom = 270;
  std::vector<double> x_values;
  std::vector<double> y_values;
  for (const Series& series : series_list) {
    for (const Point& point : series.points) {
      x_values.push_back(point.x);
      y_values.push_back(point.y);
    }
  }
  Canvas canvas{{x_axis, x_values, kLeft, kWidth - 16}, {y_axis, y_values, kBottom, 6}};
  std::string svg = render_x_grid(x_axis, canvas.x_scale, kLeft, kBottom);
  for (const double tick : canvas.y_scale.compute_ticks()) {
    svg +=
        base::format("<path class=grid d='M{} {:.1f}H{}'/>", kLeft, canvas.y_scale.to_pixel(tick),
                     kWidth) +
        render_label(kLeft - 4, canvas.y_scale.to_pixel(tick), base::format("{:g}", tick), "end");
  }
  svg += "<g transform='rotate(-90)'>" + render_label(-kBottom / 2, 8, y_axis.label, "middle") +
         "</g>";
  std::string series_svg;
  int legend_entry_count = 0;
  double y = kBottom + 36;
  for (const Series& series : series_list) {
    const char* const colour =
        kColours[std::min<std::size_t>(legend_entry_count, kColours.size() - 1)];
    // Later SVG elements cover earlier ones, so prepending keeps the first series visible.
    series_svg.insert(0, canvas.render_series(series, colour));
    if (series.name.empty()) continue;
    const double x = legend_entry_count++ % 2 == 0 ? 10 : kWidth / 2;
    y += legend_entry_count % 2 == 1 ? kLineHeight : 0;
    svg += base::format("<rect x={} y={} width=10 height=10 rx=2 fill='{}'/>", x, y - 5, colour) +
           render_label(x + 15, y, series.name, "start", 40);
  }
  return render_svg(y_axis.label + " against " + x_axis.label, y + 10, svg + series_svg);
}

Html render_interval_plot(const Axis& x_axis, const std::vector<IntervalRow>& rows) {
  constexpr double kLeft = 190;
  constexpr double kRowHeight = 21;
  std::vector<double> values;
  for (const IntervalRow& row : rows)
    values.insert(values.end(), {row.lower, row.upper, row.ring_marker, row.diamond_marker});
  const Scale x_scale(x_axis, values, kLeft, kWidth - 16);
  const double bottom = kRowHeight * static_cast<double>(rows.size());
  std::string svg = render_x_grid(x_axis, x_scale, kLeft, bottom);
  double y = -kRowHeight / 2;
  for (const IntervalRow& row : rows) {
    y += kRowHeight;
    svg += render_label(kLeft - 6, y, row.name, "end", 28);
    if (std::isfinite(x_scale.to_pixel(row.lower) + x_scale.to_pixel(row.upper))) {
      svg += base::format("<path d='M{:.1f} {}H{:.1f}' stroke='{}' stroke-width=11 opacity={} />",
                          x_scale.to_pixel(row.lower), y, x_scale.to_pixel(row.upper), kColours[0],
                          row.is_dimmed ? 0.25 : 1);
    }
    if (std::isfinite(x_scale.to_pixel(row.ring_marker))) {
      svg += base::format("<circle cx={:.1f} cy={} r=4 fill=white stroke='{}' stroke-width=2 />",
                          x_scale.to_pixel(row.ring_marker), y, kColours[0]);
    }
    if (std::isfinite(x_scale.to_pixel(row.diamond_marker))) {
      svg += base::format("<path d='M{:.1f} {}m0-6l6 6-6 6-6-6z' fill='{}'/>",
                          x_scale.to_pixel(row.diamond_marker), y, kColours[1]);
    }
  }
  return render_svg(x_axis.label, bottom + 42, svg);
}

Html render_spy_plot(const sparse::Matrix& matrix) {
  constexpr int kShadeCount = 4;
  constexpr double kSideLength = 300;
  const std::int64_t cells_per_side = std::min<std::int64_t>(150, matrix.get_row_count());
  std::vector<double> counts(cells_per_side * cells_per_side);
  sparse::for_each_entry(matrix, [&](std::int64_t row, std::int64_t column, double value) {
    counts[row * cells_per_side / matrix.get_row_count() * cells_per_side +
           column * cells_per_side / matrix.get_row_count()] += value != 0 ? 1 : 0;
  });
  const double max_count = std::ranges::max(counts);
  std::array<std::string, kShadeCount> paths;
  for (std::int64_t cell = 0; cell < std::ssize(counts); ++cell) {
    if (counts[cell] == 0) continue;
    paths[std::lround((kShadeCount - 1) * std::log1p(counts[cell]) / std::log1p(max_count))] +=
        base::format("M{} {}h1v1h-1z", cell % cells_per_side, cell / cells_per_side);
  }
  std::string svg = base::format(
      "<g transform='translate({0} 1) scale({1})'><rect width={2} height={2} fill='#f3f5f8'/>",
      (kWidth - kSideLength) / 2, kSideLength / static_cast<double>(cells_per_side),
      cells_per_side);
  for (int shade = 0; shade < kShadeCount; ++shade) {
    svg += base::format("<path d='{}' fill='{}' opacity={} />\n", paths[shade], kColours[0],
                        0.4 + 0.2 * shade);
  }
  return render_svg("sparsity pattern", kSideLength + 2, svg + "</g>");
}

}  // namespace solver_advisor::cli::report
