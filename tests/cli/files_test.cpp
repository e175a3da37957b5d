// Tests how the commands that do not need PETSc handle their input and output files.

#include "base/format.hpp"
#include "cli/command.hpp"

namespace solver_advisor::test {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class TableFiles : public Shell {
 protected:
  void SetUp() override {
    fs::copy(SOLVER_ADVISOR_FIXTURES "/format-1.csv", get_path("t.csv"));
    fs::copy(SOLVER_ADVISOR_FIXTURES "/format-1.features.csv", get_path("t.features.csv"));
  }
};

TEST_F(TableFiles, AreNotOverwrittenByOtherOutputs) {
  expect_exit(0,
              "ln -s t.csv symlink && ln t.csv hardlink && ln t.features.csv features && "
              "ln -s t.features.csv u.features.csv && ln -s t.csv v.csv");
  for (const char* command : {"merge", "train", "report"}) {
    for (const char* output_path : {"symlink", "hardlink", "features"})
      expect_exit(2, base::format("solver-advisor {} t.csv --out {}", command, output_path),
                  "replace");
  }
  for (const char* output_path : {"t.features.csv", "t", "./t.tsv", "u.csv", "v.csv"})
    expect_exit(2, "solver-advisor merge t.csv --out "s + output_path, "replace");
  expect_exit(2, "solver-advisor report . --out features", "replace");
  EXPECT_EQ(io::read_file(get_path("t.csv")),
            io::read_file(SOLVER_ADVISOR_FIXTURES "/format-1.csv"));
  EXPECT_EQ(io::read_file(get_path("t.features.csv")),
            io::read_file(SOLVER_ADVISOR_FIXTURES "/format-1.features.csv"));
}

TEST_F(TableFiles, MergeInPlaceWithoutLoss) {
  expect_exit(
      0,
      "solver-advisor merge t.csv --out all.csv && solver-advisor merge t.csv --out ./t.csv "
      "&& solver-advisor merge *.csv --out all.csv && cmp t.csv all.csv && gzip t.csv && "
      "solver-advisor merge t.csv.gz --out t.csv && cmp t.csv all.csv && "
      "cmp t.features.csv all.features.csv");
}

TEST_F(TableFiles, KeepTheirPermissionsWhenReplaced) {
  expect_exit(0,
              "chmod 600 t.csv && chmod 664 t.features.csv && umask 022 && "
              "solver-advisor merge t.csv --out t.csv");
  EXPECT_EQ(read_output("stat -c %a t.csv t.features.csv"), "600\n664\n");
}

TEST_F(TableFiles, AreRejectedIfTheyContainASummaryRow) {
  const std::string features = io::read_file(get_path("t.features.csv"));
  const auto line_number = std::ranges::count(features, '\n') + 1;
  for (const char* row : {"Total,,0.5,100\n", ",Total,0.5,100\n", "Sum,0,0.5,100\n"}) {
    io::write_file(get_path("t.features.csv"), features + row);
    expect_exit(2, "solver-advisor merge t.csv --out all.csv",
                base::format("t.features.csv: line {}: column 'hash'", line_number));
  }
  EXPECT_FALSE(fs::exists(get_path("all.csv")));
}

using MatrixFiles = Shell;

TEST_F(MatrixFiles, RequirePetscTriangleIfOnlyTheUpperTriangleIsStored) {
  save_matrix("a", to_sparse({{2, -1}, {0, 2}}));
  for (const std::string command : {"advise", "features", "spmv", "report"}) {
    expect_exit(2, "solver-advisor " + command + " a", "SBAIJ");
    expect_exit(0, "solver-advisor " + command + " a --petsc-triangle symmetric");
  }
  expect_exit(2, "solver-advisor advise a --petsc-triangle upper", "symmetric or triangular");
}

TEST_F(MatrixFiles, InUnsupportedBinaryFormatsAreIdentifiedInTheError) {
  const std::string zip_header = "PK\x03\x04"s + std::string(26, '\0');
  for (const auto& [header, expected_format] : {std::pair("\x93NUMPY\x01"s, "NumPy .npy"),
                                                {zip_header + "indices.npy", "SciPy sparse .npz"},
                                                {zip_header + "arr_0.npy", "NumPy .npz"},
                                                {"MATLAB 5.0 MAT-file", "MATLAB .mat"},
                                                {"MATLAB 7.3 MAT-file", "-v7"}}) {
    for (const std::size_t padding_bytes : {0, 1'000'000}) {
      io::write_file(get_path("a"), header + std::string(padding_bytes, '\0'));
      expect_exit(2, "solver-advisor advise a", expected_format);
      EXPECT_THAT(get_error_message([&] { return io::read_vector(get_path("a")); }),
                  HasSubstr(expected_format));
    }
  }
}

class TextConversion : public Shell {
 protected:
  // Runs the awk command that the error message suggests for converting the file.
  void convert_file(const std::string& contents, const std::string& expected_format) const {
    io::write_file(get_user_file_path(""), contents);
    const CommandResult result = run_command("solver-advisor advise \"user's file\"");
    EXPECT_EQ(result.exit_code, 2);
    EXPECT_THAT(result.standard_error, HasSubstr(expected_format));
    expect_exit(0, result.standard_error.substr(result.standard_error.find("awk ")));
  }

  [[nodiscard]] std::string get_user_file_path(const std::string& suffix) const {
    return get_path("user's file" + suffix);
  }

  [[nodiscard]] DenseMatrix read_converted_matrix() const {
    return to_dense(io::read_matrix(get_user_file_path(".mtx")));
  }
};

TEST_F(TextConversion, ConvertsPetscDefaultView) {
  convert_file(
      "Mat Object: 1 MPI process\n  type: seqaij\nrow 0: (0, 4.)  (1, -1e-05) \nrow 1: (1, 5.) \n",
      "PETSc ASCII matrix");
  EXPECT_EQ(read_converted_matrix(), (DenseMatrix{{4, -1e-5}, {0, 5}}));
}

TEST_F(TextConversion, MirrorsPetscDefaultViewOfSbaij) {
  convert_file(
      "Mat Object: 1 MPI process\n  type: seqsbaij\nrow 0: (0, 4.)  (1, -1.) \nrow 1: (1, 5.) \n",
      "PETSc ASCII matrix");
  EXPECT_EQ(read_converted_matrix(), (DenseMatrix{{4, -1}, {-1, 5}}));
}

TEST_F(TextConversion, ConvertsPetscMatlabView) {
  convert_file(
      "%Mat Object: 1 MPI process\n%  type: seqaij\n% Size = 2 2 \n% Nonzeros = 3 \n"
      "zzz = zeros(3,3);\nzzz = [\n1 1  4.0e+00\n2 1  -1.0e+00\n2 2  5.0e+00\n];\n"
      " A = spconvert(zzz);\n",
      "ascii_matlab");
  EXPECT_EQ(read_converted_matrix(), (DenseMatrix{{4, 0}, {-1, 5}}));
}

TEST_F(TextConversion, ConvertsPetscVectorView) {
  convert_file("Vec Object: 2 MPI processes\n  type: mpi\nProcess [0]\n1.5\nProcess [1]\n-2.\n",
               "PETSc ASCII vector");
  EXPECT_THAT(io::read_vector(get_user_file_path(".txt")), ElementsAre(1.5, -2));
}

TEST_F(TextConversion, ConvertsAmgxSystem) {
  convert_file(
      "%%MatrixMarket matrix coordinate real general\n%%AMGX base0 rhs solution\n2 2 3\n"
      "0 0 4.000000001\n1 0 -1\n1 1 5\n2\n1.5\n-2\n2\n0\n0\n",
      "AMGX");
  EXPECT_EQ(read_converted_matrix(), (DenseMatrix{{4.000000001, 0}, {-1, 5}}));
  EXPECT_THAT(io::read_vector(get_user_file_path(".rhs.txt")), ElementsAre(1.5, -2));
}

}  // namespace
}  // namespace solver_advisor::test
