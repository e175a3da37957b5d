#include "io/system_file.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "io/formats.hpp"
#include "io/matrix_file.hpp"

namespace solver_advisor::io {
namespace {

using base::ErrorCode;
using base::throw_error;

// Indexes the vectors that follow the matrix. The null-space vectors are last.
enum VectorIndex : std::size_t { kRhs, kInitialGuess, kMetadata, kFields, kFirstNullVector };
enum MetadataIndex : std::size_t {
  kMagic,
  kFormat,
  kRtol,
  kAtol,
  kFailed,
  kBlockSize,
  kNullSpaceDimension,
  kNearNullSpaceDimension,
  kMetadataSize
};
constexpr double kCaptureMagicNumber = 20'271'211'216;

// The context follows the vectors as an index set and matrices. Earlier releases skip both classes,
// so the format is still 1.
enum ContextIndex : std::size_t {
  kContextMagic,
  kGridX,
  kGridY,
  kGridZ,
  kIsPeriodicX,
  kIsPeriodicY,
  kIsPeriodicZ,
  kCoordinateDimension,
  kMeshLevelCount,
  kElementDegree,
  kConstraintRowCount,
  kPrimalMassRatio,
  kHasSeparateOperator,
  kContextSize
};
constexpr std::int64_t kContextMagicNumber = 20'271'211;
// The index set holds a ratio multiplied by this.
constexpr double kRatioScale = 1e9;

void decode_capture_vectors(std::vector<std::vector<double>> vectors,
                            sparse::LinearSystem& system) {
  const std::vector<double>& metadata = vectors[kMetadata];
  if (metadata[kFormat] != 1) {
    throw_error(
        ErrorCode::invalid_file,
        "the system has format {}, and this version reads format 1. Upgrade solver-advisor.",
        metadata[kFormat]);
  }
  if (metadata.size() != kMetadataSize ||
      !(metadata[kNullSpaceDimension] >= 0 && metadata[kNearNullSpaceDimension] >= 0) ||
      static_cast<double>(vectors.size()) != double{kFirstNullVector} +
                                                 metadata[kNullSpaceDimension] +
                                                 metadata[kNearNullSpaceDimension])
    throw_error(ErrorCode::invalid_file,
                "the captured system has {} vectors, which does not match its metadata: vectors "
                "are missing. {}",
                vectors.size(), kTruncationRemedy);
  const auto to_int32 = [](double value) {
    return value >= 0 && value < 1e9 ? static_cast<std::int32_t>(value) : -1;
  };
  system.b = std::move(vectors[kRhs]);
  system.initial_guess = std::move(vectors[kInitialGuess]);
  system.rtol = metadata[kRtol];
  system.atol = metadata[kAtol];
  system.has_failed = metadata[kFailed] != 0;
  sparse::SystemAttachments& attachments = system.attachments;
  attachments.block_size = to_int32(metadata[kBlockSize]);
  for (const double field : vectors[kFields]) attachments.fields.push_back(to_int32(field));
  for (std::size_t index = kFirstNullVector; index < vectors.size(); ++index) {
    auto& basis = static_cast<double>(index - kFirstNullVector) < metadata[kNullSpaceDimension]
                      ? attachments.null_space
                      : attachments.near_null_space;
    basis.append_range(vectors[index]);
  }
}

void decode_context(std::string_view contents, sparse::SystemAttachments& attachments) {
  const std::vector<std::int64_t> values =
      find_petsc_index_set(contents).value_or(std::vector<std::int64_t>());
  if (values.size() < kContextSize || values[kContextMagic] != kContextMagicNumber) return;
  attachments.discretisation = {
      .grid_shape = {values[kGridX], values[kGridY], values[kGridZ]},
      .is_periodic = {values[kIsPeriodicX] != 0, values[kIsPeriodicY] != 0,
                      values[kIsPeriodicZ] != 0},
      .coordinate_dimension = values[kCoordinateDimension],
      .mesh_level_count = values[kMeshLevelCount],
      .element_degree = values[kElementDegree],
      .constraint_row_count = values[kConstraintRowCount],
      .primal_mass_ratio = static_cast<double>(values[kPrimalMassRatio]) / kRatioScale};
  int matrix_index = 0;
  const auto read_next_matrix = [&](const std::string& name) {
    return base::run_with_error_prefix(name, [&] {
      std::optional<sparse::Matrix> matrix = find_petsc_matrix(contents, ++matrix_index);
      if (!matrix)
        throw_error(ErrorCode::invalid_file, "the matrix is missing. {}", kTruncationRemedy);
      return *std::move(matrix);
    });
  };
  if (values[kCoordinateDimension] > 0)
    attachments.coordinates.assign_range(read_next_matrix("coordinates").get_csr_view().values);
  if (values[kHasSeparateOperator] != 0)
    attachments.separate_operator = read_next_matrix("operator");
}

// Returns a matrix with one full row for each node.
sparse::Matrix make_coordinate_matrix(const std::vector<double>& coordinates,
                                      std::int64_t dimension) {
  sparse::CompressedStorage<std::int32_t> arrays{.offsets = {0}, .values = coordinates};
  const std::int64_t node_count = std::ssize(coordinates) / dimension;
  for (std::int64_t node = 0; node < node_count; ++node) {
    for (std::int32_t axis = 0; axis < dimension; ++axis) arrays.indices.push_back(axis);
    arrays.offsets.push_back(static_cast<std::int32_t>(arrays.indices.size()));
  }
  return {sparse::Shape{node_count, dimension}, std::move(arrays)};
}

void append_context(const sparse::SystemAttachments& attachments, std::string& bytes) {
  const sparse::Discretisation& discretisation = attachments.discretisation;
  if (discretisation == sparse::Discretisation() && !attachments.separate_operator) return;
  std::array<std::int64_t, kContextSize> values{kContextMagicNumber};
  std::ranges::copy(discretisation.grid_shape, &values[kGridX]);
  std::ranges::copy(discretisation.is_periodic, &values[kIsPeriodicX]);
  values[kCoordinateDimension] = discretisation.coordinate_dimension;
  values[kMeshLevelCount] = discretisation.mesh_level_count;
  values[kElementDegree] = discretisation.element_degree;
  values[kConstraintRowCount] = discretisation.constraint_row_count;
  values[kPrimalMassRatio] = std::llround(kRatioScale * discretisation.primal_mass_ratio);
  values[kHasSeparateOperator] = attachments.separate_operator ? 1 : 0;
  append_petsc_index_set(values, bytes);
  if (discretisation.coordinate_dimension > 0) {
    bytes += to_petsc_binary(
        make_coordinate_matrix(attachments.coordinates, discretisation.coordinate_dimension));
  }
  if (attachments.separate_operator) bytes += to_petsc_binary(*attachments.separate_operator);
}

bool has_capture_magic_number(const std::vector<std::vector<double>>& vectors) {
  return vectors.size() > kMetadata && vectors[kMetadata].size() > kFormat &&
         vectors[kMetadata][kMagic] == kCaptureMagicNumber;
}

void add_stored_rhs(std::string_view contents, sparse::LinearSystem& system) {
  std::optional<std::vector<double>> b = find_petsc_vector(contents);
  if (!b) return;
  if (std::ssize(*b) != system.matrix.get_row_count()) {
    throw_error(
        ErrorCode::invalid_file,
        "the first stored vector has {} entries, but the matrix has {} rows. Pass the right-hand "
        "side with --rhs.",
        b->size(), system.matrix.get_row_count());
  }
  system.b = *std::move(b);
  system.initial_guess.resize(system.b.size());
}

}  // namespace

bool is_captured_system(std::string_view contents) {
  return has_capture_magic_number(parse_petsc_vectors(contents));
}

sparse::LinearSystem parse_system(std::string_view contents) {
  sparse::LinearSystem system{parse_matrix(contents)};
  std::vector<std::vector<double>> vectors = parse_petsc_vectors(contents);
  if (!has_capture_magic_number(vectors)) return system;
  decode_capture_vectors(std::move(vectors), system);
  decode_context(contents, system.attachments);
  sparse::require_consistent(system);
  return system;
}

sparse::LinearSystem read_system(const std::filesystem::path& path,
                                 const SystemReadOptions& options) {
  return base::run_with_error_prefix(path.string(), [&] {
    const std::string contents = read_matrix_contents(path);
    sparse::LinearSystem system = parse_system(contents);
    const bool is_capture = !system.b.empty();
    if (is_petsc_binary(contents) && !is_capture) {
      system.matrix = resolve_petsc_triangle(system.matrix, path, options.petsc_triangle);
      if (options.read_stored_rhs) add_stored_rhs(contents, system);
    }
    return system;
  });
}

std::string to_petsc_binary(const sparse::LinearSystem& system) {
  const std::vector<std::int32_t>& fields = system.attachments.fields;
  const std::vector<double>& null_space = system.attachments.null_space;
  const std::vector<double>& near_null_space = system.attachments.near_null_space;
  const std::size_t row_count = system.b.size();
  const auto count_vectors = [&](const std::vector<double>& basis) {
    return static_cast<double>(basis.size()) / static_cast<double>(row_count);
  };
  std::string bytes = to_petsc_binary(system.matrix);
  append_petsc_vector(system.b, bytes);
  append_petsc_vector(system.initial_guess, bytes);
  append_petsc_vector(
      std::array<double, kMetadataSize>{kCaptureMagicNumber, 1, system.rtol, system.atol,
                                        system.has_failed ? 1.0 : 0.0,
                                        static_cast<double>(system.attachments.block_size),
                                        count_vectors(null_space), count_vectors(near_null_space)},
      bytes);
  append_petsc_vector(std::vector<double>(fields.begin(), fields.end()), bytes);
  for (const std::span<const double> basis : {std::span(null_space), std::span(near_null_space)}) {
    for (std::size_t start = 0; start < basis.size(); start += row_count)
      append_petsc_vector(basis.subspan(start, row_count), bytes);
  }
  append_context(system.attachments, bytes);
  return bytes;
}

}  // namespace solver_advisor::io
