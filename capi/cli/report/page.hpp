#pragma once

#include <string>
#include <string_view>

#include "cli/output.hpp"

namespace solver_advisor::cli::report {

// Holds markup. Plain text must pass through escape_html() before it is added.
struct Html {
  std::string markup;

  Html& operator+=(const Html& other) {
    markup += other.markup;
    return *this;
  }
};

[[nodiscard]] std::string escape_html(std::string_view text);

[[nodiscard]] Html render_paragraph(std::string_view text);
// Renders `text` in a block that one click selects.
[[nodiscard]] Html render_code_block(std::string_view text);
// The first row is the header.
[[nodiscard]] Html render_table(const Table& rows);
[[nodiscard]] Html render_card(std::string_view heading, std::string_view note, const Html& body,
                               bool is_full_width = false);
// Returns a self-contained document, without scripts or external resources.
[[nodiscard]] std::string render_page(std::string_view title, std::string_view subtitle,
                                      const Html& cards);

}  // namespace solver_advisor::cli::report
