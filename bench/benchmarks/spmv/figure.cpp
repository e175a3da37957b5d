#include "figure.hpp"

#include <algorithm>
#include <array>

#include "base/format.hpp"

namespace solver_advisor::bench {
namespace {

constexpr double kWidth = 640;
constexpr double kMargin = 20;
constexpr double kBaselineY = 260;
constexpr double kMaxBarHeight = 190;
constexpr std::array kColours{"#0072b2", "#e69f00"};

std::string format_text(double x, double y, const std::string& text,
                        const char* anchor = "middle") {
  return base::format("<text x='{:.0f}' y='{:.0f}' text-anchor='{}'>{}</text>\n", x, y, anchor,
                      text);
}

std::string format_rectangle(double x, double y, double width, double height, const char* colour) {
  return base::format("<rect x='{:.1f}' y='{:.1f}' width='{:.1f}' height='{:.1f}' fill='{}'/>\n", x,
                      y, width, height, colour);
}

}  // namespace

std::string to_svg(const BarChart& chart) {
  double max_value = 0;
  for (const Series& series : chart.series) {
    max_value = std::max(max_value, std::ranges::max(series.values));
  }
  const double group_width = (kWidth - 2 * kMargin) / static_cast<double>(chart.categories.size());
  const double bar_width = group_width / static_cast<double>(chart.series.size() + 1);
  std::string svg = base::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{}' height='315' font-family='sans-serif' "
      "font-size='13'>\n",
      kWidth);
  svg += format_rectangle(0, 0, kWidth, 315, "white") +
         format_text(kMargin, 28, chart.value_title, "start") +
         format_text(kWidth / 2, kBaselineY + 42, chart.category_title);
  double series_x = kMargin + bar_width / 2;
  double legend_x = kWidth - 100 * static_cast<double>(chart.series.size());
  for (std::size_t index = 0; index < chart.series.size();
       ++index, series_x += bar_width, legend_x += 100) {
    const char* const colour = kColours.at(index);
    svg += format_rectangle(legend_x, 17, 12, 12, colour) +
           format_text(legend_x + 18, 28, chart.series[index].name, "start");
    double x = series_x;
    for (const double value : chart.series[index].values) {
      const double height = kMaxBarHeight * value / max_value;
      svg += format_rectangle(x, kBaselineY - height, bar_width - 2, height, colour) +
             format_text(x + bar_width / 2, kBaselineY - height - 5, base::format("{:.1f}", value));
      x += group_width;
    }
  }
  double label_x = kMargin - group_width / 2;
  for (const std::string& category : chart.categories)
    svg += format_text(label_x += group_width, kBaselineY + 20, category);
  return svg + format_rectangle(kMargin, kBaselineY, kWidth - 2 * kMargin, 1, "black") + "</svg>\n";
}

}  // namespace solver_advisor::bench
