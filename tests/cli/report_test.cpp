#include "base/format.hpp"
#include "cli/command.hpp"

namespace solver_advisor::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class Report : public Shell {
 protected:
  // Renders the page in a headless browser, and returns its text, the number of elements that only
  // unescaped input could create, and the number of visible marks in each figure. The inspection
  // script requires removing the Content-Security-Policy.
  [[nodiscard]] nlohmann::json render_in_browser(const std::string& name) const {
    std::string page = io::read_file(get_path(name));
    const std::size_t policy_offset = page.find("<meta http-equiv");
    page.erase(policy_offset, page.find('\n', policy_offset) - policy_offset);
    io::write_file(get_path("probed.html"), page + R"(<script>
      const queryAll = (selector) => [...document.querySelectorAll(selector)];
      document.body.textContent = '@@' + btoa(encodeURIComponent(JSON.stringify({
        text: document.body.textContent,
        injected_count: queryAll('img, b, link, [src], [href]').length,
        mark_counts: queryAll('svg').map((svg) => [...svg.querySelectorAll('circle, polyline, path:not(.grid)')]
            .filter((mark) => mark.getBoundingClientRect().width > 0).length)})).replace(
        /%(..)/g, (_, hex) => String.fromCharCode(parseInt(hex, 16)))) + '@@';
      </script>)");
    const CommandResult browser = run_command(
        "chromium --headless --no-sandbox --disable-gpu --user-data-dir=profile "
        "--disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' "
        "--dump-dom probed.html | grep -o '@@.*@@' | tr -d @ | base64 -d");
    return nlohmann::json::parse(browser.standard_output);
  }
};

TEST_F(Report, RendersAllFiguresAndEscapesNames) {
  if (run_command("command -v chromium").exit_code != 0)
    GTEST_SKIP() << "chromium is not installed.";
  const std::string name = "<img src=x><b>&lt;";
  save_matrix("m/" + name, make_grid_matrix(20, 20, 0.5));
  for (const int side_length : {10, 15, 30})
    save_matrix(base::format("m/a{}", side_length), make_grid_matrix(side_length, side_length));
  expect_exit(
      0,
      "solver-advisor collect m --out t.csv --only lu-nd,bcgs-ilu0,cg-icc0,petsc-default && "
      "solver-advisor report t.csv --out t.html && "
      "solver-advisor report m/\\<* --measure --top 3 --out m.html");
  const nlohmann::json matrix_page = render_in_browser("m.html");
  EXPECT_THAT(matrix_page["text"].get<std::string>(),
              AllOf(HasSubstr(name), HasSubstr("-ksp_type"), HasSubstr("Convergence")));
  EXPECT_EQ(matrix_page["mark_counts"].size(), 3);
  const nlohmann::json table_page = render_in_browser("t.html");
  EXPECT_THAT(table_page["text"].get<std::string>(),
              AllOf(HasSubstr(name), HasSubstr("your model, held out")));
  EXPECT_GE(table_page["mark_counts"].size(), 6);
  for (const nlohmann::json& page : {matrix_page, table_page}) {
    EXPECT_EQ(page["injected_count"], 0);
    EXPECT_THAT(page["mark_counts"].get<std::vector<int>>(), ::testing::Each(::testing::Gt(0)));
  }
}

TEST_F(Report, RejectsOutputThatReplacesInputOrTable) {
  save_matrix("a", make_grid_matrix(10, 10));
  expect_exit(2, "solver-advisor report a --out ./a", "would replace");
  expect_exit(2, "solver-advisor report a --out t.features.csv", "name of a table");
  expect_exit(2, "solver-advisor train t.csv --out t.features.csv", "name of a table");
}

TEST_F(Report, RejectsSeveralMatricesAndMeasuringTables) {
  expect_exit(2, "solver-advisor report a b", "one matrix file");
  expect_exit(2, "solver-advisor report t.csv --measure", "--measure requires a matrix file");
}

}  // namespace
}  // namespace solver_advisor::test
