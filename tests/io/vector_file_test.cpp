#include <cmath>

#include "base/text.hpp"
#include "io/matrix_file.hpp"
#include "io/system_file.hpp"
#include "support/petsc_encoder.hpp"
#include "support/support.hpp"

namespace solver_advisor::io {
namespace {

using test::PetscEncoder;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string get_vector_error(const std::string& contents) {
  return test::get_error_message([&] { return parse_vector(contents); });
}

TEST(VectorFile, ReadsPlainColumns) {
  for (const char* text : {
           "1.5\n0\n-200\n",
           "\uFEFF1.5\r\n\r\n0\r\n-2e2",
           "  0.15D+01\r  0.0d0\r -0.2+003\r",
           "# b\n% load\n+1.5 # first\n0.\n-200\n\n",
           "\"1.5\",\n\"0\",\n\"-200\",\n,\n",
       }) {
    EXPECT_THAT(parse_vector(text), ElementsAre(1.5, 0, -200)) << text;
  }
}

TEST(VectorFile, RejectsAmbiguousLines) {
  EXPECT_THAT(get_vector_error("1\n\n1,5\n"), HasSubstr("line 3: expected one value"));
  EXPECT_THAT(get_vector_error("1,5\n"), HasSubstr("decimal mark"));
  EXPECT_THAT(get_vector_error(",5\n"), HasSubstr("line 1: ',5' starts with a comma"));
  EXPECT_THAT(get_vector_error("1 000\n"), HasSubstr("line 1: expected one value"));
  EXPECT_THAT(get_vector_error("load\n1\n"), HasSubstr("line 1: 'load' is not a number"));
  EXPECT_THAT(get_vector_error("1\n5%\n"), HasSubstr("line 2: '5%' is not a number"));
  EXPECT_THAT(get_vector_error("1\nNaN\n"), HasSubstr("line 2: the value 'NaN' is not finite"));
  EXPECT_THAT(get_vector_error("\n"), HasSubstr("no values"));
}

TEST(VectorFile, ReadsMatrixMarketColumnsRowsAndVectors) {
  for (const std::string text : {"matrix array real general\n3 1\n1.5\n0\n-200\n",
                                 "matrix array real general\n1 3\n1.5\n0\n-200\n",
                                 "matrix coordinate real general\n3 1 2\n3 1 -200\n1 1 1.5\n",
                                 "vector array real general\n3\n1.5\n0\n-200\n",
                                 "vector coordinate real general\n3 2\n3 -200\n1 1.5\n"}) {
    EXPECT_THAT(parse_vector("%%MatrixMarket " + text), ElementsAre(1.5, 0, -200)) << text;
  }
}

TEST(VectorFile, ReadsPetscVectorsOfEitherIndexWidth) {
  EXPECT_THAT(parse_vector(PetscEncoder{4}.encode_vector({1.5, -2})), ElementsAre(1.5, -2));
  EXPECT_THAT(parse_vector(PetscEncoder{8}.encode_vector({1.5, -2})), ElementsAre(1.5, -2));
}

TEST(VectorFile, RejectsComplexAndNonFinitePetscVectors) {
  EXPECT_THAT(get_vector_error(PetscEncoder{4, 16}.encode_vector({1, 2, 3})), HasSubstr("complex"));
  EXPECT_THAT(get_vector_error(PetscEncoder{}.encode_vector({1, NAN})), HasSubstr("entry 2"));
}

TEST(VectorFile, RejectsEveryTruncationOfAPetscVector) {
  const std::string bytes = PetscEncoder{}.encode_vector({1, 2, 3});
  for (std::size_t size = 4; size < bytes.size(); ++size)
    EXPECT_THAT(get_vector_error(bytes.substr(0, size)), HasSubstr("truncated")) << size;
}

class StoredRhs : public ::testing::Test {
 protected:
  [[nodiscard]] sparse::LinearSystem load_system(const std::string& bytes,
                                                 bool read_stored_rhs = true) const {
    write_file(directory / "system", bytes);
    return read_system(directory / "system", {.read_stored_rhs = read_stored_rhs});
  }

  TemporaryDirectory directory;
  test::DenseMatrix dense{{4, 1}, {2, 5}};
  sparse::Matrix matrix = test::to_sparse(dense);
};

TEST_F(StoredRhs, IsTheFirstVectorInAnyOrderOfObjects) {
  for (const PetscEncoder encoder : {PetscEncoder{4, 8}, {8, 8}, {4, 4}, {8, 4}}) {
    const std::string a = encoder.encode_matrix(matrix);
    const std::string b = encoder.encode_vector({6, 12});
    const std::string x = encoder.encode_vector({1, 2});
    const std::string index_set = encoder.encode_object({1211218, 2, 1, 0});
    for (const auto& objects :
         {std::vector{a, b}, {a, b, x}, {a, a, b}, {a, index_set, b}, {b, a, x}}) {
      const std::string bytes = base::join_strings(objects, "");
      const sparse::LinearSystem system = load_system(bytes);
      EXPECT_EQ(test::to_dense(system.matrix), dense);
      EXPECT_THAT(system.b, ElementsAre(6, 12));
      EXPECT_THAT(parse_vector(bytes), ElementsAre(6, 12));
    }
  }
}

TEST_F(StoredRhs, IsValidatedOnlyOnRequest) {
  const std::string a = PetscEncoder{}.encode_matrix(matrix);
  const std::string b = PetscEncoder{}.encode_vector({6, 12});
  for (const auto& [suffix, expected] :
       {std::pair(PetscEncoder{}.encode_vector({1, 2, 3}), "has 3 entries"),
        {PetscEncoder{}.encode_vector({1, INFINITY}), "must be finite"},
        {b.substr(0, b.size() - 8), "truncated"}}) {
    const std::string bytes = a + suffix;
    EXPECT_THAT(test::get_error_message([&] { return load_system(bytes); }), HasSubstr(expected));
    EXPECT_TRUE(load_system(bytes, false).b.empty());
  }
}

TEST_F(StoredRhs, IsNotAcceptedAsAMatrix) {
  EXPECT_THAT(
      test::get_error_message([&] { return load_system(PetscEncoder{}.encode_vector({1})); }),
      HasSubstr("a PETSc vector, but no matrix"));
}

sparse::LinearSystem make_system_with_context() {
  const sparse::Matrix matrix = test::to_sparse({{2, 0}, {0, 3}});
  return {.matrix = matrix,
          .b = {1, 2},
          .initial_guess = {0, 0},
          .attachments = {.discretisation = {.grid_shape = {2, 1, 1}, .coordinate_dimension = 2},
                          .coordinates = {0, 0, 1, 0},
                          .separate_operator = test::to_sparse({{2, 1}, {1, 3}})}};
}

TEST(CapturedSystem, ExtendsTheFileOfEarlierReleasesWithoutVectors) {
  sparse::LinearSystem system = make_system_with_context();
  const std::string bytes = to_petsc_binary(system);
  system.attachments = {};
  EXPECT_TRUE(bytes.starts_with(to_petsc_binary(system)));
  EXPECT_EQ(parse_petsc_vectors(bytes), parse_petsc_vectors(to_petsc_binary(system)));
}

TEST(CapturedSystem, DetectsTruncationInsideTheContext) {
  sparse::LinearSystem system = make_system_with_context();
  const std::string bytes = to_petsc_binary(system);
  EXPECT_TRUE(to_petsc_binary(parse_system(bytes)) == bytes);
  system.attachments = {};
  // The context is recognised by its four-byte class id.
  for (std::size_t size = to_petsc_binary(system).size() + 4; size < bytes.size(); ++size) {
    EXPECT_THAT(test::get_error_message([&] { return parse_system(bytes.substr(0, size)); }),
                HasSubstr("truncated"))
        << size;
  }
}

TEST(CapturedSystem, RejectsAContextOfAnotherSize) {
  const auto get_error = [](const sparse::LinearSystem& system) {
    return test::get_error_message([&] { return parse_system(to_petsc_binary(system)); });
  };
  sparse::LinearSystem system = make_system_with_context();
  system.attachments.separate_operator = test::to_sparse({{1}});
  EXPECT_THAT(get_error(system), HasSubstr("the operator is 1 x 1"));
  system.attachments.coordinates.resize(2);
  EXPECT_THAT(get_error(system), HasSubstr("there are 2 coordinates"));
  system.attachments.discretisation.grid_shape[0] = 3;
  EXPECT_THAT(get_error(system), HasSubstr("`grid_shape` is 3 x 1 x 1"));
}

}  // namespace
}  // namespace solver_advisor::io
