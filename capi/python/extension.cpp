// The extension module solver_advisor._core. The package's Python files check types and shapes.

#include <dlfcn.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <optional>
#include <solver_advisor/solver.hpp>
#include <solver_advisor/solver_advisor.hpp>
#include <string>
#include <string_view>
#include <utility>

#include "gil.hpp"

#ifdef SOLVER_ADVISOR_HAS_PETSC
#include "petsc/packages.h"
#else
constexpr const char* solver_advisor_petsc_packages = "";
#endif

namespace solver_advisor::python {
namespace {

namespace py = pybind11;
using namespace py::literals;
using WithoutGil = py::call_guard<ScopedGilRelease>;

// The contiguous CSR or CSC arrays of a matrix. Their buffers stay exported, so they cannot move.
struct Arrays {
  Arrays(std::int64_t rows, std::int64_t columns, const py::buffer& offset_array,
         const py::buffer& index_array, const py::buffer& value_array, bool is_by_columns)
      : row_count(rows),
        column_count(columns),
        offsets(offset_array.request()),
        indices(index_array.request()),
        values(value_array.request()),
        layout(is_by_columns ? SOLVER_ADVISOR_BY_COLUMNS : SOLVER_ADVISOR_BY_ROWS) {}

  // Calls visitor(entry_count, offsets, indices) with pointers of the arrays' index type.
  template <class Visitor>
  [[nodiscard]] auto visit_pattern(const Visitor& visitor) const {
    const auto call = [&]<class Index>(Index /*tag*/) {
      return visitor(indices.size, static_cast<const Index*>(offsets.ptr),
                     static_cast<const Index*>(indices.ptr));
    };
    return indices.itemsize == 4 ? call(std::int32_t{}) : call(std::int64_t{});
  }

  [[nodiscard]] const double* get_values() const { return static_cast<const double*>(values.ptr); }

  [[nodiscard]] Matrix make_matrix() const {
    return visit_pattern([&](auto... pattern) {
      return Matrix(row_count, column_count, pattern..., get_values(), 0, layout);
    });
  }

  std::int64_t row_count;
  std::int64_t column_count;
  py::buffer_info offsets;
  py::buffer_info indices;
  py::buffer_info values;
  int layout;
};

template <class Function>
auto run_without_gil(const Function& function) {
  const ScopedGilRelease release;
  return function();
}

template <class Loadable>
Loadable load_file_or_default(const std::optional<std::string>& path) {
  return path ? Loadable(*path) : Loadable();
}

py::list advise_matrix(const Arrays& arrays, const Request& request,
                       const std::optional<std::string>& model_path) {
  py::list items;
  for (const Recommendation& item : run_without_gil([&] {
         return recommend(arrays.make_matrix(), request, load_file_or_default<Model>(model_path));
       })) {
    items.append(py::dict("id"_a = item.id, "options"_a = item.options, "method"_a = item.method,
                          "preconditioner"_a = item.preconditioner,
                          "parameters"_a = py::dict(py::cast(item.parameters)),
                          "reason"_a = item.reason, "seconds"_a = item.seconds,
                          "seconds_low"_a = item.seconds_low, "seconds_high"_a = item.seconds_high,
                          "setup_seconds"_a = item.setup_seconds, "iterations"_a = item.iterations,
                          "memory"_a = item.memory, "memory_low"_a = item.memory_low,
                          "memory_high"_a = item.memory_high, "risk"_a = item.risk,
                          "unfamiliar"_a = item.unfamiliar));
  }
  return items;
}

py::dict predict_spmv_time(const Arrays& arrays, const std::optional<std::string>& profile_path) {
  const SpmvTime time = run_without_gil([&] {
    return predict_spmv(arrays.make_matrix(), load_file_or_default<Profile>(profile_path));
  });
  return py::dict("seconds"_a = time.seconds, "low"_a = time.low, "high"_a = time.high,
                  "machine"_a = time.machine, "busy_cores"_a = time.busy_cores,
                  "calibrated"_a = time.calibrated);
}

py::list diagnose_matrix(const Arrays& arrays) {
  py::list items;
  for (const Diagnosis& item : run_without_gil([&] { return diagnose(arrays.make_matrix()); }))
    items.append(py::make_tuple(item.kind, item.finding, item.remedy));
  return items;
}

// Omits the name of the C function, which starts each message.
std::string get_cause(const Error& error) {
  const std::string message = error.what();
  return message.substr(message.starts_with("solver_advisor_") ? message.find(": ") + 2 : 0);
}

// Returns the failure's message, which is empty after convergence, and the SolveResult's members.
py::tuple solve_system(Solver& solver, const py::buffer& rhs, const py::buffer& solution,
                       bool has_guess) {
  const py::buffer_info b = rhs.request();
  const py::buffer_info x = solution.request(true);
  auto* const values = static_cast<double*>(x.ptr);
  std::string failure;
  try {
    const ScopedGilRelease release;
    solver.solve(b.size, static_cast<const double*>(b.ptr), has_guess ? values : nullptr, values);
  } catch (const Error& error) {
    failure = get_cause(error);
    for (const auto& [c_name, name] :
         {std::pair<std::string_view, const char*>("`b`", "`rhs`"), {"`initial_guess`", "`x0`"}}) {
      if (failure.starts_with(c_name))
        throw Error(error.status(), name + failure.substr(c_name.size()));
    }
    if (error.status() != SOLVER_ADVISOR_NOT_CONVERGED) throw;
  }
  const SolveResult result = solver.get_result();
  return py::make_tuple(failure, result.outcome == SOLVER_ADVISOR_CONVERGED,
                        result.relative_residual, result.iteration_count, result.config_id,
                        result.config_options);
}

void translate_error(std::exception_ptr exception) {
  try {
    std::rethrow_exception(std::move(exception));
  } catch (const Error& error) {
    PyObject* type = PyExc_ValueError;
    if (error.status() == SOLVER_ADVISOR_INVALID_FILE) type = PyExc_OSError;
    if (error.status() == SOLVER_ADVISOR_OUT_OF_MEMORY) type = PyExc_MemoryError;
    if (error.status() == SOLVER_ADVISOR_FAILED) type = PyExc_RuntimeError;
    const char* const subject =
        error.status() == SOLVER_ADVISOR_INVALID_MATRIX ? "`matrix` is invalid: " : "";
    PyErr_Format(type, "%s%s", subject, get_cause(error).c_str());
  }
}

std::string get_library_path() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&solver_advisor_version), &library);
  return library.dli_fname;
}

void bind_request(py::module_& module) {
  constexpr auto kSelf = py::return_value_policy::reference;
  py::class_<Request>(module, "Request")
      .def(py::init())
      .def("set_packages", &Request::packages, kSelf)
      .def("set_prefix", &Request::prefix, kSelf)
      .def("set_tolerance", &Request::tolerance, kSelf)
      .def("set_right_hand_sides", &Request::right_hand_sides, kSelf)
      .def("set_memory_limit", &Request::memory_limit, kSelf)
      .def("set_ranks", &Request::ranks, kSelf)
      .def("set_iterative_only", &Request::iterative_only, kSelf)
      .def("set_structure", &Request::structure, kSelf)
      .def("set_method", &Request::method, kSelf)
      .def("set_top", &Request::top, kSelf);
}

void bind_solver(py::module_& module) {
  py::class_<Solver>(module, "Solver")
      .def_static(
          "view_matrix", [](const Arrays& arrays) { return Solver(arrays.make_matrix()); },
          WithoutGil(), py::keep_alive<0, 1>())
      .def_static(
          "copy_matrix",
          [](const Arrays& arrays) {
            return arrays.visit_pattern([&](auto... pattern) {
              return Solver(arrays.row_count, pattern..., arrays.get_values(), 0, arrays.layout);
            });
          },
          WithoutGil())
      .def(
          "set_matrix",
          [](Solver& solver, const Arrays& arrays) {
            arrays.visit_pattern([&](auto... pattern) {
              solver.set_matrix(arrays.row_count, pattern..., arrays.get_values(), 0,
                                arrays.layout);
            });
          },
          WithoutGil())
      .def("update_values",
           [](Solver& solver, const py::buffer& array) {
             const py::buffer_info values = array.request();
             const ScopedGilRelease release;
             solver.update_values(values.size, static_cast<const double*>(values.ptr));
           })
      .def("set_tolerances", &Solver::set_tolerances)
      .def("set_option", &Solver::set_option, WithoutGil())
      .def("solve_system", solve_system);
}

}  // namespace
}  // namespace solver_advisor::python

PYBIND11_MODULE(_core, module) {
  using namespace solver_advisor;
  using namespace solver_advisor::python;
  py::register_local_exception_translator(translate_error);
  ScopedGilRelease::register_exit_handler();
  module.attr("VERSION") = solver_advisor_version();
  module.attr("PETSC_PACKAGES") = static_cast<const char*>(solver_advisor_petsc_packages);
  module.def("get_library_path", get_library_path);
  py::class_<Arrays>(module, "Arrays")
      .def(py::init<std::int64_t, std::int64_t, py::buffer, py::buffer, py::buffer, bool>());
  bind_request(module);
  bind_solver(module);
  module.def("advise_matrix", advise_matrix);
  module.def("diagnose_matrix", diagnose_matrix);
  module.def("predict_spmv_time", predict_spmv_time);
  module.def(
      "compute_features",
      [](const Arrays& arrays, int level) { return compute_features(arrays.make_matrix(), level); },
      WithoutGil());
}
