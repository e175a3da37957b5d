#include "cli/report/page.hpp"

#include "base/format.hpp"
#include "base/text.hpp"

namespace solver_advisor::cli::report {
namespace {

constexpr std::string_view kStyle = R"(
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2733; background: #f3f5f8; margin: 0 auto;
  padding: 12px 20px; max-width: 1240px; overflow-wrap: anywhere }
h1 { font-size: 24px; margin: 8px 0 0 } h2 { font-size: 17px; margin: 0 } p { margin: 6px 0 }
main { display: grid; gap: 14px; margin: 14px 0;
  grid-template-columns: repeat(auto-fit, minmax(min(100%, 460px), 1fr)) }
section { background: #fff; border: 1px solid #dde3ea; border-radius: 8px; padding: 14px 16px;
  overflow-x: auto; break-inside: avoid }
.wide { grid-column: 1 / -1 } .note, footer { color: #566475; font-size: 13px }
code { display: block; background: #eef2f6; border-radius: 5px; padding: 8px; user-select: all }
table { border-collapse: collapse; width: 100%; font-size: 13px; font-variant-numeric: tabular-nums }
th, td { text-align: left; padding: 4px 12px 4px 0; border-bottom: 1px solid #e6ebf0;
  overflow-wrap: normal; vertical-align: top }
td { user-select: all } td:not(:last-child) { white-space: nowrap }
svg { display: block; width: 100%; max-width: 640px; margin: auto; font-size: 12px }
text { fill: #33414f } .grid { stroke: #e6ebf0 }
)";

}  // namespace

std::string escape_html(std::string_view text) {
  std::string escaped;
  for (const char character : base::to_printable(text)) {
    const bool is_special = std::string_view("<>&\"'").contains(character);
    escaped +=
        is_special ? base::format("&#{};", static_cast<int>(character)) : std::string(1, character);
  }
  return escaped;
}

Html render_paragraph(std::string_view text) { return {"<p>" + escape_html(text) + "</p>\n"}; }

Html render_code_block(std::string_view text) {
  return {"<code>" + escape_html(text) + "</code>\n"};
}

Html render_table(const Table& rows) {
  std::string markup = "<table>";
  for (const auto& row : rows) {
    markup += "<tr>";
    for (const std::string& cell : row)
      markup +=
          base::format("<{0}>{1}</{0}>", &row == rows.data() ? "th" : "td", escape_html(cell));
    markup += "</tr>\n";
  }
  return {markup + "</table>\n"};
}

Html render_card(std::string_view heading, std::string_view note, const Html& body,
                 bool is_full_width) {
  return {base::format("<section{}><h2>{}</h2><p class=note>{}</p>\n{}</section>\n",
                       is_full_width ? " class=wide" : "", escape_html(heading), escape_html(note),
                       body.markup)};
}

std::string render_page(std::string_view title, std::string_view subtitle, const Html& cards) {
  return base::format(R"(<!DOCTYPE html>
<html lang=en><head><meta charset=utf-8>
<meta http-equiv=Content-Security-Policy content="default-src 'none'; style-src 'unsafe-inline'">
<meta name=viewport content="width=device-width, initial-scale=1">
<title>{0}</title><style>{1}</style></head>
<body><h1>{0}</h1><p class=note>{2}</p>
<main>{3}</main>
<footer>solver-advisor {4}</footer></body></html>
)",
                      escape_html(title), kStyle, escape_html(subtitle), cards.markup,
                      SOLVER_ADVISOR_VERSION);
}

}  // namespace solver_advisor::cli::report
