#include "io/unsupported_formats.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "io/line_reader.hpp"

namespace solver_advisor::io {
namespace {

// Each command takes the path as its last argument, and appends a suffix to it for its outputs.
constexpr std::string_view kConvertSparseNpz =
    R"(python3 -c 'import sys, scipy.io, scipy.sparse; f = sys.argv[1]; )"
    R"(scipy.io.mmwrite(f + ".mtx", scipy.sparse.load_npz(f), precision=17)')";
constexpr std::string_view kConvertDenseNpz =
    R"(python3 -c 'import sys, numpy, scipy.io; f = sys.argv[1]; )"
    R"([scipy.io.mmwrite(f"{f}.{k}.mtx", a.reshape(len(a), -1), precision=17) )"
    R"(for k, a in numpy.load(f).items() if a.ndim]')";
constexpr std::string_view kConvertNpy =
    R"(python3 -c 'import sys, numpy, scipy.io; f = sys.argv[1]; a = numpy.load(f); )"
    R"(scipy.io.mmwrite(f + ".mtx", a.reshape(len(a), -1), precision=17)')";
// The SuiteSparse Matrix Collection nests its matrices in a struct named Problem.
constexpr std::string_view kConvertMat =
    R"(python3 -c 'import sys, scipy.io; f = sys.argv[1]; )"
    R"(d = scipy.io.loadmat(f, simplify_cells=True); )"
    R"([scipy.io.mmwrite(f"{f}.{k}.mtx", a.reshape(a.shape[0], -1), precision=17) )"
    R"(for k, a in d.get("Problem", d).items() if getattr(a, "ndim", 0) and a.dtype.kind in "fiuc"]')";
constexpr std::string_view kConvertPetscMatlab =
    R"awk(awk '/^% Size/ {size = $4 " " $5} /^]/ {exit} /^ *[0-9]/ {entry[m++] = $0} )awk"
    R"awk(END {f = FILENAME ".mtx"; print "%%MatrixMarket matrix coordinate real general\n" size, )awk"
    R"awk(m > f; for (k = 0; k < m; k++) print entry[k] > f}')awk";
// The default view of an SBAIJ matrix lists its upper block triangle.
constexpr std::string_view kConvertPetscDefault =
    R"awk(awk -F '[(),]' '/type: .*sbaij/ {s = 1} /Mat Object/ && n {exit} /^ *row / {n++; )awk"
    R"awk(for (i = 2; i < NF; i += 3) if (!s || $i + 1 >= n) entry[m++] = n " " ($i + 1) $(i + 1)} )awk"
    R"awk(END {f = FILENAME ".mtx"; print "%%MatrixMarket matrix coordinate real", )awk"
    R"awk((s ? "symmetric" : "general") "\n" n, n, m > f; )awk"
    R"awk(for (k = 0; k < m; k++) print entry[k] > f}')awk";
constexpr std::string_view kConvertPetscVector =
    R"awk(awk '/Vec Object/ && n {exit} /^ *-?([0-9]|inf|nan)/ {n++; print > (FILENAME ".txt")}')awk";
constexpr std::string_view kConvertAmgx =
    R"awk(awk 'BEGIN {f = ARGV[1] ".mtx"} NR == 1 {print > f} /^%%.*base0/ {shift = 1} )awk"
    R"awk(/^%%.* rhs/ {rhs = 1} /^%/ || !NF {next} !k++ {m = $3; print > f; next} )awk"
    R"awk(k <= m + 1 {$1 += shift; $2 += shift; print > f; next} k == m + 2 {n = $1; next} )awk"
    R"awk(rhs && n-- > 0 {print > (FILENAME ".rhs.txt")}')awk";

struct UnsupportedFormat {
  std::string_view name;
  std::string_view remedy;
  // The command is empty if `remedy` needs none.
  std::string_view command;
};

std::optional<UnsupportedFormat> identify_binary_format(std::string_view prefix) {
  if (prefix.starts_with("\x93NUMPY"))
    return {{"a NumPy .npy file", "Convert it to Matrix Market with", kConvertNpy}};
  // A ZIP archive has the name of its first member within its first bytes.
  if (const std::string_view header = prefix.substr(0, 256);
      header.starts_with("PK\x03\x04") && header.contains(".npy")) {
    for (const char* member : {"indices.npy", "row.npy", "offsets.npy", "coords.npy"}) {
      if (header.contains(member))
        return {
            {"a SciPy sparse .npz file", "Convert it to Matrix Market with", kConvertSparseNpz}};
    }
    return {{"a NumPy .npz file", "Convert each array to Matrix Market with", kConvertDenseNpz}};
  }
  if (prefix.starts_with("MATLAB 5.0 MAT-file"))
    return {{"a MATLAB .mat file", "Convert each variable to Matrix Market with", kConvertMat}};
  if (prefix.starts_with("MATLAB 7.3 MAT-file")) {
    return {{"a MATLAB .mat file of version 7.3 (HDF5)",
             "Save it again with -v7, then convert each variable to Matrix Market with",
             kConvertMat}};
  }
  return std::nullopt;
}

// Other AMGX keywords, such as `sorted`, leave the file valid Matrix Market.
std::optional<UnsupportedFormat> identify_amgx_format(const std::vector<std::string>& tokens) {
  if (tokens.empty() || (tokens[0] != "%%amgx" && tokens[0] != "%%nvamg")) return std::nullopt;
  const auto has_keyword = [&](const char* keyword) {
    return std::ranges::count(tokens, keyword) > 0;
  };
  if (has_keyword("diagonal")) {
    return {{"an AMGX system file with a separate diagonal",
             "Export it from AMGX with the diagonal among the matrix entries.", ""}};
  }
  if (has_keyword("rhs") || has_keyword("solution") || has_keyword("base0")) {
    return {{"an AMGX system file",
             "Split it into a Matrix Market matrix and a right-hand side with", kConvertAmgx}};
  }
  return std::nullopt;
}

std::optional<UnsupportedFormat> identify_text_format(std::string_view prefix) {
  LineReader lines(prefix);
  bool has_banner = false;
  while (const auto untrimmed_line = lines.read_line()) {
    const std::string line = base::to_lower_case(base::trim_whitespace(*untrimmed_line));
    has_banner |= line.contains("matrixmarket");
    if (const auto format = identify_amgx_format(base::split_string(line))) return format;
    if (!has_banner) {
      if (line.starts_with("%mat object:") || line.starts_with("% size = ")) {
        return {{"a PETSc ASCII matrix (ascii_matlab view)",
                 "Write it with a binary viewer, or convert it to Matrix Market with",
                 kConvertPetscMatlab}};
      }
      if (line.starts_with("mat object:") || line.starts_with("row 0:")) {
        return {{"a PETSc ASCII matrix (default view)",
                 "That view rounds to 6 digits, so prefer a binary viewer, as in -ksp_view_mat "
                 "binary:A.petsc. Otherwise convert it to Matrix Market with",
                 kConvertPetscDefault}};
      }
      if (line.starts_with("%vec object:") || line.starts_with("vec object:")) {
        return {{"a PETSc ASCII vector",
                 "The default view rounds to 6 digits, so prefer a binary viewer, as in "
                 "-ksp_view_rhs binary:b.petsc. Otherwise convert it to a plain column with",
                 kConvertPetscVector}};
      }
      if (line.starts_with("# created by octave")) {
        return {{"an Octave text file",
                 "Save it again with -v7, then convert each variable to Matrix Market with",
                 kConvertMat}};
      }
    }
    if (!line.empty() && !line.starts_with('%')) break;
  }
  return std::nullopt;
}

}  // namespace

void reject_unsupported_format(std::string_view prefix, const std::filesystem::path& path) {
  constexpr std::size_t kHeaderBytes = 4096;
  const auto format = identify_binary_format(prefix).or_else(
      [&] { return identify_text_format(prefix.substr(0, kHeaderBytes)); });
  if (!format) return;
  // The "./" prefix keeps awk from parsing the path as an option or an assignment.
  const std::string argument = base::quote_for_shell(("." / path).string());
  base::throw_error(
      base::ErrorCode::invalid_file, "this is {}, which is not supported. {}{}", format->name,
      format->remedy,
      format->command.empty() ? "" : base::format(": {} {}", format->command, argument));
}

}  // namespace solver_advisor::io
