#include <tuple>

#include "base/format.hpp"
#include "cli/command.hpp"

namespace solver_advisor::test {
namespace {

class CommandLine : public Shell {
 protected:
  void SetUp() override { save_matrix("a", make_grid_matrix(3, 3)); }
};

TEST_F(CommandLine, ExitsWithZeroAfterHelp) { expect_exit(0, "solver-advisor --help"); }

TEST_F(CommandLine, ExitsWithTwoOnInvalidArguments) {
  expect_exit(2, "solver-advisor", "subcommand");
  expect_exit(2, "solver-advisor advise a --fast", "--fast");
  expect_exit(2, "solver-advisor advise a --rtol 2", "between 0 and 1");
  expect_exit(2, "solver-advisor advise a --ranks 0", "at least 1");
}

TEST_F(CommandLine, ExitsWithTwoOnInvalidInputFiles) {
  save_matrix("rectangular", to_sparse({{1, 2}}));
  expect_exit(2, "solver-advisor advise missing", "missing: cannot open");
  expect_exit(2, "solver-advisor advise rectangular", "rectangular: the matrix is not square");
  expect_exit(2, "head -c 99 a >b && solver-advisor advise b", "truncated");
  expect_exit(2, "solver-advisor advise a --model a", "not a model");
  expect_exit(2, "solver-advisor train a --out m", "no header row");
}

TEST_F(CommandLine, ExitsWithOneOnAWriteError) {
  expect_exit(1, "solver-advisor advise a >/dev/full", "cannot write");
}

// AddressSanitizer cannot start under a data segment limit.
#ifndef __SANITIZE_ADDRESS__
TEST_F(CommandLine, RejectsOversizedFilesAndDimensionsBeforeAllocating) {
  const std::string banner = "%%MatrixMarket matrix coordinate real general\n";
  for (const auto& [header, file_size, expected_error] :
       {std::tuple(banner + "9 9 2000000000\n", "50G", "exceeds the limit"),
        {banner + "900000000 900000000 900000000\n", "100", "bytes follow"},
        {"%%MatrixMarket matrix array real general\n90000 90000\n", "50G", "exceeds the limit"},
        {"title\n1 1 1 1\nRUA 9 9 2000000000\n", "50G", "exceeds the limit"},
        {std::string("\0\x12\x7bP\0\0\0\1\0\0\0\1\x7f\0\0\0", 16), "50G", "exceeds the limit"},
        {"no matrix", "50G", "no Matrix Market banner"}}) {
    io::write_file(get_path("a"), header);
    expect_exit(
        2,
        base::format("truncate -s {} a && ulimit -d 200000 && solver-advisor advise a", file_size),
        expected_error);
  }
  expect_exit(2, "ulimit -d 200000 && solver-advisor advise a --model a", "not a model");
}
#endif

TEST_F(CommandLine, LinksNeitherPetscNorMpi) {
  const std::string libraries =
      read_output("ldd $(command -v solver-advisor) " SOLVER_ADVISOR_LIBRARY);
  EXPECT_THAT(libraries, ::testing::HasSubstr("libc.so"));
  EXPECT_THAT(libraries, ::testing::Not(::testing::ContainsRegex("libpetsc|libmpi|libgfortran")));
}

}  // namespace
}  // namespace solver_advisor::test
