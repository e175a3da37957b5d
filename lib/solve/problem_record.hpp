#pragma once

#include <array>
#include <map>
#include <string>

#include "features/features.hpp"

// The observations that a TuningCache holds for one problem.
namespace solver_advisor::solve {

// Identifies a problem by properties that barely change with the grid size or the time step.
struct ProblemSignature {
  // Each property is in units of its tolerance.
  using Properties = std::array<double, 10>;

  Properties properties{};
  double nonzero_count = 0;

  [[nodiscard]] static ProblemSignature from_features(const features::Features& features);
  // Returns the ratio of the larger size to the smaller, or infinity for another problem.
  [[nodiscard]] double compute_size_ratio(const ProblemSignature& other) const;
};

// Each ratio is an observed cost divided by the model's estimate, so that it applies to other
// sizes. NaN marks an unobserved value.
struct CandidateRecord {
  // This many further solvers skip the candidate, because it has failed.
  double skip_count = 0;
  double cost_ratio = base::kUnknown;
  double timed_solve_count = 0;
  double setup_ratio = base::kUnknown;
  double numeric_setup_ratio = base::kUnknown;
  double iteration_time_ratio = base::kUnknown;
};

// Describes the solves of one AdaptiveSolver. ReusePolicy defines the members.
struct SequenceRecord {
  double solve_count = 0;
  double change_rate = 0;
  double mean_drift = 0;
  double mean_digits = 1;
};

struct ProblemRecord {
  ProblemSignature signature;
  SequenceRecord sequence;
  double clock_scale = 1;
  // This is the id of the candidate that solved the last system.
  std::string choice;
  std::map<std::string, CandidateRecord> candidates;
  // In a file, this names the processor and the solver library that made the observations.
  std::string environment;
};

}  // namespace solver_advisor::solve
