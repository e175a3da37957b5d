#include "io/csv.hpp"

#include <cmath>

#include "support/support.hpp"

namespace solver_advisor::io {
namespace {

using test::get_error_message;
using ::testing::HasSubstr;

TEST(Csv, ParsesSpreadsheetDialects) {
  for (const char* text : {"name,size\na b,1.5\nc,\n",
                           "\xEF\xBB\xBFName;SIZE;;\r\n\r\n\"a b\";1.5;;\r\n;;;\r\nc;;;\r\n",
                           "name;size\na b;1,5\nc;\n", "A title\nname\tsize\r a b \t1.5\rc"}) {
    const CsvTable table(text, "name");
    ASSERT_EQ(table.size(), 2) << text;
    EXPECT_EQ(table.get_text(0, table.get_column_index("name")), "a b");
    EXPECT_EQ(table.get_number(0, table.get_column_index("size")), 1.5);
    EXPECT_TRUE(std::isnan(table.get_number(1, table.get_column_index("size"))));
  }
}

TEST(Csv, EscapesFormulasReversibly) {
  for (const char* text : {"=SUM(A1)", "-ksp_type cg", "a,\"b\"\nc", "'quoted'", " padded "}) {
    const std::string cell = format_csv_text(text);
    EXPECT_THAT(cell, ::testing::Not(::testing::ContainsRegex("^\"?[-=+@]")));
    EXPECT_EQ(CsvTable("name\n" + cell + "\n", "name").get_text(0, 0), text);
  }
}

TEST(Csv, ReportsLineNumberAndReason) {
  EXPECT_THAT(
      get_error_message([] { return CsvTable("name;size\n\na;1,500\n", "name").get_number(0, 1); }),
      HasSubstr("line 3: column 'size' holds '1,500'"));
  EXPECT_THAT(get_error_message([] { return CsvTable("name,size\na,1,5\n", "name"); }),
              HasSubstr("line 2: 3 cells"));
  EXPECT_THAT(get_error_message([] { return CsvTable("name\n\"a\n", "name"); }),
              HasSubstr("never closed"));
  EXPECT_THAT(get_error_message([] { return CsvTable("size\n1\n", "name"); }),
              HasSubstr("no header row"));
}

}  // namespace
}  // namespace solver_advisor::io
