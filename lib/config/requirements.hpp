#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "config/solver_config.hpp"

namespace solver_advisor::config {

// A condition on the matrix or the PETSc build. docs/catalogue.md defines each.
enum class Requirement : std::uint8_t {
  hypre,
  mumps,
  suitesparse,
  superlu,
  superlu_dist,
  one_rank,
  two_ranks,
  many_ranks,
  symmetric,
  definite,
  positive,
  stored_diagonal,
  nonzero_diagonal,
  diagonal_matrix,
  saddle_point,
  blocks_of_2,
  blocks_of_3,
  large,
  shallow,
  builder,
  // This stands for any name that a later version has added. It is never satisfied.
  unknown,
};

// A preconditioner whose name has this prefix is no PETSc type, so only a builder can run it.
inline constexpr std::string_view kBuilderPrefix = "advisor_";

inline constexpr std::string_view kPackages = "hypre mumps suitesparse superlu superlu_dist";

// A bit set of Requirement.
class Requirements {
 public:
  Requirements() = default;
  explicit Requirements(const std::vector<std::string>& names);

  void add(Requirement requirement, bool condition = true) {
    bits_ |= condition ? get_mask(requirement) : 0;
  }
  void remove(Requirement requirement) { bits_ &= ~get_mask(requirement); }
  [[nodiscard]] bool has(Requirement requirement) const {
    return (bits_ & get_mask(requirement)) != 0;
  }
  // Returns whether it has a requirement that only a symmetric matrix can meet.
  [[nodiscard]] bool requires_symmetry() const {
    return has(Requirement::symmetric) || has(Requirement::definite) || has(Requirement::positive);
  }
  [[nodiscard]] bool is_subset_of(Requirements other) const { return (bits_ & ~other.bits_) == 0; }
  [[nodiscard]] std::vector<std::string> get_names() const;

 private:
  static std::uint32_t get_mask(Requirement requirement) {
    return 1U << static_cast<unsigned>(requirement);
  }

  std::uint32_t bits_ = 0;
};

// Returns the requirements that the types and packages in `config` imply.
[[nodiscard]] Requirements infer_requirements(const SolverConfig& config);

}  // namespace solver_advisor::config
