#include "io/matrix_file.hpp"

#include <zlib.h>

#include "io/files.hpp"
#include "support/petsc_encoder.hpp"
#include "support/support.hpp"

namespace solver_advisor::io {
namespace {

using test::DenseMatrix;
using test::get_error_message;
using ::testing::HasSubstr;

DenseMatrix parse_to_dense(const std::string& text) { return test::to_dense(parse_matrix(text)); }
std::string get_parse_error(const std::string& text) {
  return get_error_message([&] { return parse_matrix(text); });
}
std::string prepend_banner(const std::string& body) { return "%%MatrixMarket matrix " + body; }
DenseMatrix make_general_matrix() { return {{1.5, -200}, {0, 3}}; }
DenseMatrix make_symmetric_matrix() { return {{4, -1}, {-1, 5}}; }

TEST(MatrixMarket, ParsesSyntaxVariants) {
  for (const std::string& text : {
           prepend_banner("coordinate real general\n2 2 3\n1 1 1.5\n1 2 -200\n2 2 3\n"),
           prepend_banner("coordinate real general\r\n%note\r\n\r\n2 2 3\r\n2 2 3\r\n% late\r\n1 2 "
                          "-2e2\r\n1 1 1.5"),
           prepend_banner("coordinate real general\r2 2 3\r1 1 1.5\r1 2 -200\r2 2 3\r"),
           prepend_banner(
               "coordinate real general\n2 2 5\n1 1 1\n1 2 -2.0D+02\n2 2 +3\n1 1 .5\n2 1 1e-400\n"),
           prepend_banner(
               "coordinate real general\n2 2 3\n1.0e0 1.0e0 1.5\n1 2 -0.2+003\n2 2 3 % why\n"),
           prepend_banner("array real general\n2 2\n1.5\n0\n-200\n3\n"),
           std::string("\xEF\xBB\xBF\n  %MATRIXMARKET Matrix Coordinate Real General\n 2\t2  3\n1 "
                       "1 1.5\n\n1 2 -200\n2 2 3\n\n"),
       }) {
    EXPECT_EQ(parse_to_dense(text), make_general_matrix()) << text;
  }
}

TEST(MatrixMarket, MirrorsEitherTriangle) {
  EXPECT_EQ(
      parse_to_dense(prepend_banner("coordinate real symmetric\n2 2 3\n1 1 4\n2 1 -1\n2 2 5\n")),
      make_symmetric_matrix());
  EXPECT_EQ(
      parse_to_dense(prepend_banner("coordinate integer hermitian\n2 2 3\n1 1 4\n1 2 -1\n2 2 5\n")),
      make_symmetric_matrix());
  EXPECT_EQ(parse_to_dense(prepend_banner("array real symmetric\n2 2\n4\n-1\n5\n")),
            make_symmetric_matrix());
  EXPECT_EQ(parse_to_dense(prepend_banner("array real skew-symmetric\n2 2\n7\n")),
            (DenseMatrix{{0, -7}, {7, 0}}));
  EXPECT_EQ(parse_to_dense(prepend_banner("coordinate real skew-symmetric\n2 2 1\n2 1 7\n")),
            (DenseMatrix{{0, -7}, {7, 0}}));
  EXPECT_EQ(parse_to_dense(prepend_banner("coordinate pattern symmetric\n3 3 2\n2 1\n2 3\n")),
            (DenseMatrix{{0, 1, 0}, {1, 0, 1}, {0, 1, 0}}));
}

TEST(MatrixMarket, ReportsLineNumberAndReason) {
  const std::string prefix = prepend_banner("coordinate real general\n2 2 2\n1 1 1\n");
  EXPECT_THAT(get_parse_error(prefix), HasSubstr("ends after 1 of 2 entries"));
  EXPECT_THAT(get_parse_error(prefix + "2 2"),
              HasSubstr("line 4: expected a row, a column and a value"));
  EXPECT_THAT(get_parse_error(prefix + "0 1 1\n"),
              HasSubstr("line 4: entry (0, 1) lies outside the 2 x 2 "
                        "matrix. Indices in this format count from 1"));
  EXPECT_THAT(get_parse_error(prefix + "2 3 1\n"), HasSubstr("line 4: entry (2, 3) lies outside"));
  EXPECT_THAT(get_parse_error(prefix + "2 1.5 1\n"), HasSubstr("'1.5' is not an integer"));
  EXPECT_THAT(get_parse_error(prefix + "2 2 NaN\n"),
              HasSubstr("line 4: the value 'NaN' is not finite"));
  EXPECT_THAT(get_parse_error(prefix + "2 2 1e999\n"), HasSubstr("not finite"));
  EXPECT_THAT(get_parse_error(prefix + "2 2 1,5\n"), HasSubstr("'1,5' is not a number"));
  EXPECT_THAT(get_parse_error(prefix + "2 2 1\n2 1 1\n"),
              HasSubstr("line 5: there are more entries"));
  EXPECT_THAT(get_parse_error(prepend_banner("coordinate complex general\n1 1 1\n1 1 1 0\n")),
              HasSubstr("complex"));
  EXPECT_THAT(get_parse_error(prepend_banner("coordinate real\n1 1 1\n1 1 1\n")),
              HasSubstr("word 5 of the banner"));
  EXPECT_THAT(get_parse_error(prepend_banner("coordinate real symmetric\n2 2 2\n1 2 1\n2 1 1\n")),
              HasSubstr("lists both (1, 2) and (2, 1)"));
  EXPECT_THAT(get_parse_error("1 1 1\n1 1 1\n"), HasSubstr("no Matrix Market banner"));
  EXPECT_THAT(get_parse_error("\n"), HasSubstr("empty"));
}

TEST(MatrixMarket, RejectsExcessiveDeclaredSizes) {
  EXPECT_THAT(get_parse_error(prepend_banner("coordinate real general\n9 9 900000000\n1 1 1\n")),
              HasSubstr("bytes follow"));
  EXPECT_THAT(get_parse_error(prepend_banner("coordinate real general\n9 9 9000000000\n")),
              HasSubstr("exceeds the limit"));
  EXPECT_THAT(
      get_parse_error(prepend_banner("coordinate real general\n2000000000 2000000000 1\n1 1 1\n")),
      HasSubstr("empty rows"));
  EXPECT_THAT(
      get_parse_error(prepend_banner("array real general\n9000000000000 9000000000000\n1\n")),
      HasSubstr("exceeds the limit"));
}

std::string make_harwell_boeing(const std::string& type, const std::string& format,
                                const std::string& data) {
  return "A title                                                                 KEY\n"
         "             3             1             1             1\n" +
         type +
         "                        2             2             3             0\n(3I1)           "
         "(3I2)           " +
         format + "\n" + data;
}

TEST(HarwellBoeing, AppliesFortranEditDescriptors) {
  EXPECT_EQ(parse_to_dense(make_harwell_boeing("RUA", "(3D9.2)",
                                               "124\n 1 1 2\n 0.15D+01-0.20D+03 0.30D+01\n")),
            make_general_matrix());
  EXPECT_EQ(parse_to_dense(make_harwell_boeing(
                "rua", "(1P,2E10.2)", "124\n 1 1 2\n  1.50E+00 -2.00E+02\n\n      30.0\n")),
            make_general_matrix());
  EXPECT_EQ(parse_to_dense(make_harwell_boeing("RUA", "(3F5.1)", "124\n 1 1 2\n   15-2000   30\n")),
            make_general_matrix());
  EXPECT_EQ(
      parse_to_dense(make_harwell_boeing("RUA", "(3E20.12)", "1 2 4\r\n1 1 2\r\n1.5 -200 3\r\n")),
      make_general_matrix());
  EXPECT_EQ(parse_to_dense(make_harwell_boeing("isa", "(3I2)", "134\n 1 2 2\n 4-1 5\n")),
            make_symmetric_matrix());
  EXPECT_EQ(parse_to_dense(make_harwell_boeing("PSA", "", "134\n 1 2 2\n")),
            (DenseMatrix{{1, 1}, {1, 1}}));
}

TEST(HarwellBoeing, SkipsRightHandSides) {
  EXPECT_EQ(parse_to_dense(
                "\n 4 1 1 1 1\nRSA 2 2 3\n(3I2) (3I2) (3F4.0) (2F4.0)\nF 1 0\n 1 3 4\n 1 2 2\n  "
                "4. -1.  5.\n  1.  1.\n"),
            make_symmetric_matrix());
}

TEST(HarwellBoeing, ReportsLineNumberAndReason) {
  EXPECT_THAT(get_parse_error(make_harwell_boeing("RUA", "(2F5.1)", "124\n 1 1 2\n  1.5  2.0\n")),
              HasSubstr("ends 1 values early"));
  EXPECT_THAT(get_parse_error(make_harwell_boeing("RUA", "(3F5.1)", "124\n 1 1 2\n  1.5  2.0")),
              HasSubstr("line 7: expected 3 values"));
  EXPECT_THAT(
      get_parse_error(make_harwell_boeing("RUA", "(2F5.1)", "124\n 1 1 2\n  1.5  2.0\n  3")),
      HasSubstr("truncated"));
  EXPECT_THAT(get_parse_error(make_harwell_boeing("RUA", "(3F5.1)", "125\n 1 1 2\n")),
              HasSubstr("line 5: column pointer 3 is 5"));
  EXPECT_THAT(get_parse_error(make_harwell_boeing("RUA", "(3F5.1)", "124\n 1 1 3\n")),
              HasSubstr("line 6: row index 3"));
  EXPECT_THAT(get_parse_error(make_harwell_boeing("RUA", "", "124\n")),
              HasSubstr("Fortran formats"));
  EXPECT_THAT(get_parse_error(make_harwell_boeing("CUA", "(3F5.1)", "124\n")),
              HasSubstr("complex"));
  EXPECT_THAT(get_parse_error(make_harwell_boeing("RSE", "(3F5.1)", "124\n")),
              HasSubstr("elemental"));
}

// A `value_width` of 16 denotes complex doubles.
std::string make_petsc_binary(int index_width, int value_width, bool has_trailing_vector) {
  const test::PetscEncoder encoder{index_width, value_width};
  return encoder.encode_matrix(test::to_sparse(make_general_matrix())) +
         (has_trailing_vector ? encoder.encode_vector({}) : "");
}

TEST(PetscBinary, DetectsIndexAndScalarWidths) {
  EXPECT_EQ(parse_to_dense(make_petsc_binary(4, 8, false)), make_general_matrix());
  EXPECT_EQ(parse_to_dense(make_petsc_binary(8, 8, true)), make_general_matrix());
  EXPECT_EQ(parse_to_dense(make_petsc_binary(4, 4, true)), make_general_matrix());
  EXPECT_THAT(get_parse_error(make_petsc_binary(4, 16, false)), HasSubstr("complex"));
  EXPECT_THAT(get_parse_error(make_petsc_binary(8, 16, true)), HasSubstr("complex"));
}

TEST(PetscBinary, Writes32BitIndicesAndDoubles) {
  EXPECT_EQ(to_petsc_binary(test::to_sparse(make_general_matrix())),
            make_petsc_binary(4, 8, false));
}

TEST(PetscBinary, RejectsEveryTruncation) {
  const std::string bytes = make_petsc_binary(4, 8, false);
  for (std::size_t size = 4; size < bytes.size(); ++size) {
    EXPECT_THAT(get_parse_error(bytes.substr(0, size)), HasSubstr("truncated")) << size;
  }
}

TEST(MatrixFile, ReadsGzipUnlessTruncated) {
  const test::TemporaryDirectory directory;
  const std::string path = directory / "a.mtx.gz";
  gzFile file = gzopen(path.c_str(), "wb");
  gzputs(file, prepend_banner("array real symmetric\n2 2\n4\n-1\n5\n").c_str());
  gzclose(file);
  EXPECT_EQ(test::to_dense(read_matrix(path)), make_symmetric_matrix());

  std::filesystem::resize_file(path, std::filesystem::file_size(path) - 6);
  EXPECT_THAT(get_error_message([&] { return read_matrix(path); }),
              HasSubstr("a.mtx.gz: the gzip data is truncated"));
}

TEST(MatrixFile, ReportsUnreadablePaths) {
  const test::TemporaryDirectory directory;
  EXPECT_THAT(get_error_message([&] { return read_matrix(directory / "none"); }),
              HasSubstr("No such file"));
  EXPECT_THAT(get_error_message([&] { return read_matrix(directory / ""); }),
              HasSubstr("directory"));
}

TEST(MatrixFile, RoundTripsAVectorThroughASymbolicLink) {
  const test::TemporaryDirectory directory;
  const std::vector<double> vector{0.1, 0, -1 / 3.0, 1e-300};
  write_file(directory / "x", "old");
  std::filesystem::create_symlink("x", directory / "link");
  write_file(directory / "link", to_matrix_market(vector));
  EXPECT_EQ(read_vector(directory / "x"), vector);
}

}  // namespace
}  // namespace solver_advisor::io
