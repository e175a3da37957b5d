/**
 * A header-only C++17 wrapper of solver_advisor.h, which documents valid values and defaults.
 *
 * A failed call throws Error. Classes own their C handle and are move-only. No function retains an
 * argument unless its description says so.
 */
#pragma once

#include <solver_advisor/config.h>
#include <solver_advisor/solver_advisor.h>

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace solver_advisor {

/** The exception of a failed call. what() returns the message of solver_advisor_last_error(). */
class Error : public std::runtime_error {
 public:
  /**
   * @param[in] status  Status of the failed call.
   * @param[in] message Error message.
   */
  Error(solver_advisor_status status, const std::string& message)
      : std::runtime_error(message), status_(status) {}

  /** @return The status of the failed call. */
  [[nodiscard]] solver_advisor_status status() const noexcept { return status_; }

 private:
  solver_advisor_status status_;
};

namespace detail {

// Throws Error unless `status` is SOLVER_ADVISOR_OK.
inline void check(solver_advisor_status status) {
  if (status != SOLVER_ADVISOR_OK) throw Error(status, solver_advisor_last_error());
}

// Calls a C function and returns the value of its last parameter, which is an output.
template <class Result, class Function, class... Arguments>
Result call_for_result(Function function, Arguments... arguments) {
  Result result{};
  check(function(arguments..., &result));
  return result;
}

// Selects the C function for the width of Index, and calls call(function, tag). The type of `tag`
// is the function's index type.
template <class Index, class Call, class Function32, class Function64>
auto dispatch_on_index_width(const Call& call, Function32 function_i32, Function64 function_i64) {
  static_assert(std::is_integral_v<Index> && (sizeof(Index) == 4 || sizeof(Index) == 8),
                "Index must be a 32- or 64-bit integer type");
  return sizeof(Index) == 4 ? call(function_i32, std::int32_t{})
                            : call(function_i64, std::int64_t{});
}

// Converts indices for the function that dispatch_on_index_width() has selected.
template <class Index, class FixedWidthIndex>
const FixedWidthIndex* cast_indices(const Index* indices, FixedWidthIndex /*tag*/) {
  return reinterpret_cast<const FixedWidthIndex*>(indices);
}

template <class EigenSparse>
constexpr int kEigenLayout =
    EigenSparse::IsRowMajor ? SOLVER_ADVISOR_BY_ROWS : SOLVER_ADVISOR_BY_COLUMNS;

template <class EigenSparse>
std::int64_t count_compressed_entries(const EigenSparse& matrix) {
  if (!matrix.isCompressed()) {
    throw Error(SOLVER_ADVISOR_INVALID_MATRIX,
                "`matrix` is an Eigen matrix in uncompressed mode. Call makeCompressed() first.");
  }
  return matrix.nonZeros();
}

template <class Object>
using UniqueHandle = std::unique_ptr<Object, void (*)(Object*)>;

// Owns a C handle and releases it with kDestroy.
template <class Object, void (*kDestroy)(Object*)>
class Handle {
 public:
  /** @return The C handle, which this object still owns. It is null for a default object. */
  [[nodiscard]] Object* get() const { return object_.get(); }

 protected:
  Handle() = default;
  explicit Handle(Object* object) : object_(object) {}

 private:
  struct Destroy {
    void operator()(Object* object) const { kDestroy(object); }
  };
  std::unique_ptr<Object, Destroy> object_;
};

}  // namespace detail

/**
 * Sets the maximum thread count for the calling thread's later calls.
 *
 * @param[in] thread_count Maximum thread count, at least 1.
 */
inline void allow_threads(int thread_count) {
  detail::check(solver_advisor_allow_threads(thread_count));
}

/**
 * What the application knows besides the matrix entries; see solver_advisor_problem_context, whose
 * members these are. Zero means unknown.
 */
struct ProblemContext {
  /** The node count in each direction of a structured grid, whose first direction is fastest. */
  std::array<std::int64_t, 3> grid_shape{};
  std::array<bool, 3> is_periodic{};
  /** The number of interleaved unknowns per node. */
  std::int64_t block_size = 0;
  std::int64_t field_count = 0;
  std::int64_t null_space_dimension = 0;
  std::int64_t near_null_space_dimension = 0;
  std::int64_t coordinate_dimension = 0;
  std::int64_t mesh_level_count = 0;
  std::int64_t element_degree = 0;
  std::int64_t constraint_row_count = 0;
  bool has_discrete_gradient = false;
  bool has_separate_preconditioning_matrix = false;
  double primal_mass_ratio = 0;
};

/** A validated sparse matrix. */
class Matrix : public detail::Handle<solver_advisor_matrix, solver_advisor_matrix_destroy> {
 public:
  /**
   * Creates a view of compressed sparse arrays, which must outlive it and remain unchanged.
   *
   * @tparam    Index        32- or 64-bit integer type.
   * @param[in] row_count    Number of rows.
   * @param[in] column_count Number of columns.
   * @param[in] entry_count  Number of stored entries.
   * @param[in] offsets      Start of each row (CSR) or column (CSC); length row_count + 1 or
   *                         column_count + 1.
   * @param[in] indices      Column (CSR) or row (CSC) index of each entry; length entry_count.
   * @param[in] values       Finite value of each entry; length entry_count.
   * @param[in] index_base   0 or 1; applies to offsets and indices.
   * @param[in] layout       SOLVER_ADVISOR_BY_ROWS or SOLVER_ADVISOR_BY_COLUMNS, optionally plus
   *                         SOLVER_ADVISOR_ONE_TRIANGLE.
   */
  template <class Index>
  Matrix(std::int64_t row_count, std::int64_t column_count, std::int64_t entry_count,
         const Index* offsets, const Index* indices, const double* values, int index_base = 0,
         int layout = SOLVER_ADVISOR_BY_ROWS)
      : Handle(create(row_count, column_count, entry_count, offsets, indices, values, index_base,
                      layout)) {}

  /**
   * Creates a view of an Eigen matrix, which must outlive it and remain unchanged.
   *
   * @param[in] matrix Compressed Eigen::SparseMatrix<double>, or a Map of one, in either storage
   *                   order.
   * @param[in] layout 0 or SOLVER_ADVISOR_ONE_TRIANGLE.
   */
  template <class EigenSparse, class = typename EigenSparse::StorageIndex>
  Matrix(const EigenSparse& matrix, int layout = 0)  // NOLINT(google-explicit-constructor)
      : Matrix(matrix.rows(), matrix.cols(), detail::count_compressed_entries(matrix),
               matrix.outerIndexPtr(), matrix.innerIndexPtr(), matrix.valuePtr(), 0,
               layout | detail::kEigenLayout<EigenSparse>) {}

  /** Takes ownership of a C handle. @since 0.10 */
  explicit Matrix(solver_advisor_matrix* matrix) : Handle(matrix) {}

  /**
   * Reads a matrix file; see solver_advisor_matrix_read() for the formats.
   *
   * @param[in] path Path of the file.
   * @return A matrix that owns its arrays.
   */
  [[nodiscard]] static Matrix read(const std::string& path) {
    return Matrix(
        detail::call_for_result<solver_advisor_matrix*>(solver_advisor_matrix_read, path.c_str()));
  }

  /**
   * Attaches a context, from which recommend() generates candidates.
   *
   * @param[in] context Must agree with the row count; see solver_advisor_matrix_set_context().
   */
  void set_context(const ProblemContext& context) {
    solver_advisor_problem_context c_context{};
    c_context.size = sizeof c_context;
    for (std::size_t axis = 0; axis < context.grid_shape.size(); ++axis) {
      c_context.grid_shape[axis] = context.grid_shape[axis];
      c_context.is_periodic[axis] = context.is_periodic[axis] ? 1 : 0;
    }
    c_context.block_size = context.block_size;
    c_context.field_count = context.field_count;
    c_context.null_space_dimension = context.null_space_dimension;
    c_context.near_null_space_dimension = context.near_null_space_dimension;
    c_context.coordinate_dimension = context.coordinate_dimension;
    c_context.mesh_level_count = context.mesh_level_count;
    c_context.element_degree = context.element_degree;
    c_context.constraint_row_count = context.constraint_row_count;
    c_context.primal_mass_ratio = context.primal_mass_ratio;
    c_context.has_discrete_gradient = context.has_discrete_gradient ? 1 : 0;
    c_context.has_separate_preconditioning_matrix =
        context.has_separate_preconditioning_matrix ? 1 : 0;
    detail::check(solver_advisor_matrix_set_context(get(), &c_context));
  }

 private:
  template <class Index>
  static solver_advisor_matrix* create(std::int64_t row_count, std::int64_t column_count,
                                       std::int64_t entry_count, const Index* offsets,
                                       const Index* indices, const double* values, int index_base,
                                       int layout) {
    const auto call = [&](auto function, auto tag) {
      return detail::call_for_result<solver_advisor_matrix*>(
          function, row_count, column_count, entry_count, detail::cast_indices(offsets, tag),
          detail::cast_indices(indices, tag), values, index_base, layout);
    };
    return detail::dispatch_on_index_width<Index>(call, solver_advisor_matrix_create_i32,
                                                  solver_advisor_matrix_create_i64);
  }
};

/** A trained model of solver costs. */
class Model : public detail::Handle<solver_advisor_model, solver_advisor_model_destroy> {
 public:
  /** Selects the file that SOLVER_ADVISOR_MODEL names, or else the built-in model. */
  Model() = default;

  /**
   * Loads a model that `solver-advisor train` wrote.
   *
   * @param[in] path Path of the model file.
   */
  explicit Model(const std::string& path)
      : Handle(detail::call_for_result<solver_advisor_model*>(solver_advisor_model_load,
                                                              path.c_str())) {}
};

/** The SpMV performance model of one machine. */
class Profile : public detail::Handle<solver_advisor_profile, solver_advisor_profile_destroy> {
 public:
  /** Selects this machine, with one active core. */
  Profile() = default;

  /**
   * Loads a profile that `solver-advisor calibrate` wrote.
   *
   * @param[in] path Path of the profile file.
   */
  explicit Profile(const std::string& path)
      : Handle(detail::call_for_result<solver_advisor_profile*>(solver_advisor_profile_load,
                                                                path.c_str())) {}
};

/**
 * The constraints and solve parameters for a ranking. Each setter NAME calls
 * solver_advisor_request_set_NAME() and returns *this.
 */
class Request : public detail::Handle<solver_advisor_request, solver_advisor_request_destroy> {
 public:
  /** Creates a request with default settings. */
  Request()
      : Handle(detail::call_for_result<solver_advisor_request*>(solver_advisor_request_create)) {}

  /**
   * Declares the external packages of the application's PETSc.
   *
   * @param[in] names Package names, such as "hypre mumps".
   */
  Request& packages(const std::string& names) {
    return set(solver_advisor_request_set_packages, names.c_str());
  }

  /**
   * Sets the prefix of the options in each options string.
   *
   * @param[in] options_prefix Options prefix of the KSP, such as "pressure_".
   */
  Request& prefix(const std::string& options_prefix) {
    return set(solver_advisor_request_set_prefix, options_prefix.c_str());
  }

  /**
   * Sets the tolerance to rank for, and adds -ksp_rtol to each options string.
   *
   * @param[in] rtol Relative residual tolerance, with 0 < rtol < 1.
   */
  Request& tolerance(double rtol) { return set(solver_advisor_request_set_tolerance, rtol); }

  /**
   * Sets the number of solves that share one setup.
   *
   * @param[in] count Number of right-hand sides, at least 1.
   */
  Request& right_hand_sides(std::int64_t count) {
    return set(solver_advisor_request_set_right_hand_sides, count);
  }

  /**
   * Excludes candidates whose solver data may exceed a memory limit.
   *
   * @param[in] max_bytes Positive limit for all ranks together.
   */
  Request& memory_limit(double max_bytes) {
    return set(solver_advisor_request_set_memory_limit, max_bytes);
  }

  /**
   * Sets the number of MPI ranks that will run the solve.
   *
   * @param[in] rank_count Number of ranks, at least 1.
   */
  Request& ranks(int rank_count) { return set(solver_advisor_request_set_ranks, rank_count); }

  /**
   * Excludes or includes direct solvers.
   *
   * @param[in] is_enabled True to exclude direct solvers.
   */
  Request& iterative_only(bool is_enabled = true) {
    return set(solver_advisor_request_set_iterative_only, is_enabled ? 1 : 0);
  }

  /**
   * Declares the symmetry and definiteness of the matrix.
   *
   * @param[in] name "unknown", "symmetric", "definite" or "indefinite".
   */
  Request& structure(const std::string& name) {
    return set(solver_advisor_request_set_structure, name.c_str());
  }

  /**
   * Selects the machine for which times are predicted.
   *
   * @param[in] machine_profile Profile of the target machine.
   */
  Request& profile(const Profile& machine_profile) {
    return set(solver_advisor_request_set_profile, machine_profile.get());
  }

  /**
   * Limits the length of the ranking.
   *
   * @param[in] count Maximum number of candidates, at least 1.
   */
  Request& top(std::int64_t count) { return set(solver_advisor_request_set_top, count); }

  /**
   * Sets a property of the mesh, for the methods "paper" and "paper-advanced".
   *
   * @param[in] name  Name of the hint, such as "dimensions".
   * @param[in] value Value of the hint.
   */
  Request& hint(const std::string& name, double value) {
    return set(solver_advisor_request_set_hint, name.c_str(), value);
  }

  /**
   * Selects the ranking method.
   *
   * @param[in] name "default", "paper" or "paper-advanced".
   */
  Request& method(const std::string& name) {
    return set(solver_advisor_request_set_method, name.c_str());
  }

 private:
  template <class Setter, class... Arguments>
  Request& set(Setter setter, Arguments... arguments) {
    detail::check(setter(get(), arguments...));
    return *this;
  }
};

/** One candidate of a ranking. Each member NAME is a copy of solver_advisor_ranking_NAME(). */
struct Recommendation {
  /** The candidate id, such as "cg-icc0". */
  std::string id;
  /** The complete PETSc options string. */
  std::string options;
  /** The Krylov method, or "direct". */
  std::string method;
  /** The preconditioner, or the factorisation of a direct method. */
  std::string preconditioner;
  /** The other options, as (name, value) pairs. */
  std::vector<std::pair<std::string, std::string>> parameters;
  /** A human-readable explanation of the candidate's position. */
  std::string reason;
  /** The predicted time for the setup and all solves. */
  double seconds;
  /** The estimated probability of a failure or of a slowdown above 10. */
  double risk;
  /** The lower bound of the 90% prediction interval of `seconds`. */
  double seconds_low;
  /** The upper bound of that interval. */
  double seconds_high;
  /** The setup time, which `seconds` includes. */
  double setup_seconds;
  /** The predicted iteration count per right-hand side. */
  double iterations;
  /** The predicted peak bytes of solver data, summed over all ranks. */
  double memory;
  /** Whether the matrix is outside the training distribution; equal for all candidates. */
  bool unfamiliar;
  /** The lower bound of the 90% prediction interval of `memory`. */
  double memory_low;
  /** The upper bound of that interval. */
  double memory_high;
};

namespace detail {

inline Recommendation copy_recommendation(const solver_advisor_ranking* ranking,
                                          std::int64_t position) {
  const bool is_out_of_distribution =
      call_for_result<int>(solver_advisor_ranking_unfamiliar, ranking) != 0;
  const auto get_string = [&](auto getter) {
    return call_for_result<const char*>(getter, ranking, position);
  };
  const auto get_double = [&](auto getter) {
    return call_for_result<double>(getter, ranking, position);
  };
  std::vector<std::pair<std::string, std::string>> parameters(
      call_for_result<std::int64_t>(solver_advisor_ranking_parameter_count, ranking, position));
  std::int64_t parameter_index = 0;
  for (auto& [name, value] : parameters) {
    const char* c_name = nullptr;
    value = call_for_result<const char*>(solver_advisor_ranking_parameter, ranking, position,
                                         parameter_index++, &c_name);
    name = c_name;
  }
  return {get_string(solver_advisor_ranking_id),
          get_string(solver_advisor_ranking_options),
          get_string(solver_advisor_ranking_method),
          get_string(solver_advisor_ranking_preconditioner),
          std::move(parameters),
          get_string(solver_advisor_ranking_reason),
          get_double(solver_advisor_ranking_seconds),
          get_double(solver_advisor_ranking_risk),
          get_double(solver_advisor_ranking_seconds_low),
          get_double(solver_advisor_ranking_seconds_high),
          get_double(solver_advisor_ranking_setup_seconds),
          get_double(solver_advisor_ranking_iterations),
          get_double(solver_advisor_ranking_memory),
          is_out_of_distribution,
          get_double(solver_advisor_ranking_get_memory_low),
          get_double(solver_advisor_ranking_get_memory_high)};
}

}  // namespace detail

/**
 * Ranks the candidate solver configurations that apply to a matrix.
 *
 * Each returned candidate costs some microseconds; Request::top() limits their number.
 *
 * @param[in] matrix  Square matrix.
 * @param[in] request Constraints and solve parameters.
 * @param[in] model   Model of solver costs.
 * @return At least one candidate, best first.
 */
[[nodiscard]] inline std::vector<Recommendation> recommend(const Matrix& matrix,
                                                           const Request& request = {},
                                                           const Model& model = {}) {
  using detail::call_for_result;
  const detail::UniqueHandle<solver_advisor_ranking> ranking(
      call_for_result<solver_advisor_ranking*>(solver_advisor_recommend, model.get(), matrix.get(),
                                               request.get()),
      solver_advisor_ranking_destroy);
  std::vector<Recommendation> recommendations;
  const auto count = call_for_result<std::int64_t>(solver_advisor_ranking_count, ranking.get());
  recommendations.reserve(count);
  for (std::int64_t position = 0; position < count; ++position)
    recommendations.push_back(detail::copy_recommendation(ranking.get(), position));
  return recommendations;
}

/** A matrix property that slows down or breaks solvers. */
struct Diagnosis {
  /** The stable identifier, such as "saddle_point". */
  std::string kind;
  /** A human-readable description. */
  std::string finding;
  /** The recommended action. */
  std::string remedy;
};

/**
 * Detects matrix properties that slow down or break solvers.
 *
 * @param[in] matrix Square matrix.
 * @return The diagnoses, of which there may be none.
 */
[[nodiscard]] inline std::vector<Diagnosis> diagnose(const Matrix& matrix) {
  using detail::call_for_result;
  const detail::UniqueHandle<solver_advisor_diagnoses> handle(
      call_for_result<solver_advisor_diagnoses*>(solver_advisor_diagnose, matrix.get()),
      solver_advisor_diagnoses_destroy);
  std::vector<Diagnosis> diagnoses(
      call_for_result<std::int64_t>(solver_advisor_diagnoses_count, handle.get()));
  std::int64_t position = 0;
  const auto get_string = [&](auto getter) {
    return call_for_result<const char*>(getter, handle.get(), position);
  };
  for (Diagnosis& diagnosis : diagnoses) {
    diagnosis = {get_string(solver_advisor_diagnoses_kind),
                 get_string(solver_advisor_diagnoses_finding),
                 get_string(solver_advisor_diagnoses_remedy)};
    ++position;
  }
  return diagnoses;
}

/**
 * Computes the features of a matrix.
 *
 * @param[in] matrix  Square matrix.
 * @param[in] level   One of the SOLVER_ADVISOR_FEATURES_* levels.
 * @param[in] request Request whose hints add features.
 * @return The feature values by name.
 */
[[nodiscard]] inline std::map<std::string, double> compute_features(
    const Matrix& matrix, int level = SOLVER_ADVISOR_FEATURES_ADVICE, const Request& request = {}) {
  using detail::call_for_result;
  const detail::UniqueHandle<solver_advisor_features> features(
      call_for_result<solver_advisor_features*>(solver_advisor_features_compute, matrix.get(),
                                                request.get(), level),
      solver_advisor_features_destroy);
  std::map<std::string, double> values;
  const auto count = call_for_result<std::int64_t>(solver_advisor_features_count, features.get());
  for (std::int64_t position = 0; position < count; ++position) {
    const auto* name =
        call_for_result<const char*>(solver_advisor_features_name, features.get(), position);
    values[name] = call_for_result<double>(solver_advisor_features_value, features.get(), name);
  }
  return values;
}

/** A prediction of the time of one sparse matrix-vector product (SpMV) in PETSc. */
struct SpmvTime {
  /** The predicted time. */
  double seconds;
  /** The lower bound of the 90% prediction interval. */
  double low;
  /** The upper bound of that interval. */
  double high;
  /** The processor that the prediction applies to. */
  std::string machine;
  /** The number of cores that are assumed to run such an SpMV concurrently. */
  int busy_cores;
  /** Whether the neural network was trained on that machine. */
  bool calibrated;
};

namespace detail {

// Copies the prediction and releases `time`.
inline SpmvTime consume_spmv_time(solver_advisor_spmv_time* time) {
  const UniqueHandle<solver_advisor_spmv_time> owner(time, solver_advisor_spmv_time_destroy);
  return {call_for_result<double>(solver_advisor_spmv_time_seconds, time),
          call_for_result<double>(solver_advisor_spmv_time_low, time),
          call_for_result<double>(solver_advisor_spmv_time_high, time),
          call_for_result<const char*>(solver_advisor_spmv_time_machine, time),
          call_for_result<int>(solver_advisor_spmv_time_busy_cores, time),
          call_for_result<int>(solver_advisor_spmv_time_calibrated, time) != 0};
}

}  // namespace detail

/**
 * Predicts the SpMV time of a matrix.
 *
 * @param[in] matrix  Square or rectangular matrix.
 * @param[in] profile Profile of the target machine.
 * @return The prediction.
 */
[[nodiscard]] inline SpmvTime predict_spmv(const Matrix& matrix, const Profile& profile = {}) {
  return detail::consume_spmv_time(detail::call_for_result<solver_advisor_spmv_time*>(
      solver_advisor_spmv_predict, profile.get(), matrix.get()));
}

/**
 * Predicts the SpMV time of a full CSR sparsity pattern, at a cost that is independent of its size.
 *
 * @tparam    Index        32- or 64-bit integer type.
 * @param[in] row_count    Number of rows.
 * @param[in] column_count Number of columns.
 * @param[in] entry_count  Number of stored entries.
 * @param[in] offsets      Start of each row; length row_count + 1.
 * @param[in] indices      Column indices, ascending in each row; length entry_count.
 * @param[in] index_base   0 or 1; applies to offsets and indices.
 * @param[in] profile      Profile of the target machine.
 * @return The prediction.
 */
template <class Index>
[[nodiscard]] SpmvTime predict_spmv(std::int64_t row_count, std::int64_t column_count,
                                    std::int64_t entry_count, const Index* offsets,
                                    const Index* indices, int index_base = 0,
                                    const Profile& profile = {}) {
  const auto call = [&](auto function, auto tag) {
    return detail::call_for_result<solver_advisor_spmv_time*>(
        function, profile.get(), row_count, column_count, entry_count,
        detail::cast_indices(offsets, tag), detail::cast_indices(indices, tag), index_base);
  };
  return detail::consume_spmv_time(detail::dispatch_on_index_width<Index>(
      call, solver_advisor_spmv_predict_i32, solver_advisor_spmv_predict_i64));
}

/**
 * Predicts the SpMV time of an Eigen matrix. A row-major matrix is only sampled, which avoids the
 * validation of every entry that the Matrix constructor performs.
 *
 * @param[in] matrix  Compressed Eigen::SparseMatrix<double>, or a Map of one.
 * @param[in] profile Profile of the target machine.
 * @return The prediction.
 */
template <class EigenSparse, class = typename EigenSparse::StorageIndex>
[[nodiscard]] SpmvTime predict_spmv(const EigenSparse& matrix, const Profile& profile = {}) {
  if (!EigenSparse::IsRowMajor || !matrix.isCompressed())
    return predict_spmv(Matrix(matrix), profile);
  return predict_spmv(matrix.rows(), matrix.cols(), matrix.nonZeros(), matrix.outerIndexPtr(),
                      matrix.innerIndexPtr(), 0, profile);
}

}  // namespace solver_advisor
