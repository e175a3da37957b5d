#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "advise/advisor.hpp"
#include "modules.hpp"
#include "sparse/matrix.hpp"

// Defines the opaque handle types that more than one source file uses.

struct solver_advisor_matrix {
  // For a distributed matrix, this is the diagonal block of the local rows.
  solver_advisor::sparse::Matrix matrix;
  // This is null for a sequential matrix.
  std::unique_ptr<const solver_advisor::sparse::DistributedPart> distributed_part;
  solver_advisor::config::ProblemContext context;

  // Throws if the matrix is distributed.
  [[nodiscard]] const solver_advisor::sparse::Matrix& get_sequential_matrix() const;
};

struct solver_advisor_model {
  solver_advisor::advise::Advisor advisor;
};

struct solver_advisor_request {
  solver_advisor::advise::Request request;
};

// Holds a configuration and the text that the C API returns pointers to.
struct solver_advisor_config {
  explicit solver_advisor_config(const solver_advisor::config::SolverConfig& source);

  solver_advisor::config::SolverConfig node;
  std::string options;
  std::vector<solver_advisor::config::Parameter> tuning_parameters;
  std::vector<solver_advisor_config> children;
};

struct solver_advisor_ranking {
  solver_advisor::advise::Ranking ranking;
  // This cache is keyed by position, and filled on demand.
  mutable std::map<std::size_t, solver_advisor_config> configs;
  mutable std::mutex mutex;

  [[nodiscard]] const solver_advisor_config& get_config(std::size_t position) const;
};

struct solver_advisor_profile {
  solver_advisor::capi::LoadedProfile profile;
};
