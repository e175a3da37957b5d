#include "base/text.hpp"

#include <gtest/gtest.h>

namespace solver_advisor::base {
namespace {

TEST(Text, TrimsOnlyOuterWhitespace) {
  EXPECT_EQ(trim_whitespace(" \ta b\r\n"), "a b");
  EXPECT_EQ(trim_whitespace(" \n"), "");
}

TEST(Text, LowercasesOnlyAsciiLetters) { EXPECT_EQ(to_lower_case("AZ[@É"), "az[@É"); }

TEST(Text, SplitOmitsEmptyTokens) {
  EXPECT_EQ(split_string(",a,,b c;", ",;"), (std::vector<std::string>{"a", "b c"}));
}

TEST(Text, JoinKeepsEmptyTokens) {
  EXPECT_EQ(join_strings({"", "a", "b"}, ", "), ", a, b");
  EXPECT_EQ(join_strings({}, ", "), "");
}

TEST(Text, ReplacesControlCharacters) { EXPECT_EQ(to_printable("a\x1b[0m\x7fé"), "a?[0m?é"); }

TEST(Text, TruncatesExcerptAt60Characters) {
  const std::string text(60, 'x');
  EXPECT_EQ(make_excerpt(text + " "), text);
  EXPECT_EQ(make_excerpt(text + "y"), text + "...");
}

TEST(Text, ParsesNumberWithPlusSign) { EXPECT_EQ(parse_number<double>("+1.5e2"), 150); }

TEST(Text, RejectsPartialAndOutOfRangeNumbers) {
  for (const char* text : {"", "1 ", " 1", "1.5", "1,5", "99999999999"})
    EXPECT_FALSE(parse_number<int>(text).has_value()) << text;
}

}  // namespace
}  // namespace solver_advisor::base
