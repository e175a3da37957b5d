#pragma once

#include <optional>
#include <string>
#include <vector>

#include "features/components.hpp"
#include "solve/iterate.hpp"

namespace solver_advisor::solve {

// After this many corrections have been null vectors, further factorisations would yield them too.
inline constexpr int kConclusiveNullVectorCount = 2;

// Detects a singular matrix with an inconsistent b, and then sets the projectors of the iterate. It
// considers the null space that the application has attached, and vectors that are constant on a
// connected component. All functions but the accessors are collective.
class NullSpaceAnalysis {
 public:
  NullSpaceAnalysis(SolverBackend& backend, Iterate& iterate, const ConvergenceCriterion& criterion)
      : backend_(backend), iterate_(iterate), criterion_(criterion) {}

  // Call this after Iterate::begin_solve().
  void begin_solve();
  // Applies the tests that are cheap or exact. Call this before the first run.
  void inspect_system(bool may_have_zero_row_sums);
  // Returns whether inspect_after_failure() could change the projectors. It does not apply the
  // operator, so it may be called during a run.
  [[nodiscard]] bool has_untried_projector();
  // Returns whether it has changed the residual projector.
  [[nodiscard]] bool inspect_after_failure();
  // An oblique projection can remove a part of the residual of a consistent system. If that part is
  // small enough to be such a residual, this ends the projection and returns true.
  [[nodiscard]] bool try_ending_oblique_projection();

  // With an oblique projection the left null space is unknown, so each product A z is projected.
  [[nodiscard]] bool is_oblique() const { return is_oblique_; }
  [[nodiscard]] bool uses_attached_space() const { return source_ == Source::attached; }
  // Returns whether the attached null space accounts for the projection.
  [[nodiscard]] bool is_covered_by_attached_space();
  // Returns a message that names the rows in which b is inconsistent.
  [[nodiscard]] std::string describe_inconsistency() const;

  // Returns whether A z is at rounding level, so that A is singular to working precision.
  [[nodiscard]] bool is_null_vector(const Vector& z) const;
  [[nodiscard]] bool is_near_null_vector(const Vector& z) const;
  // Returns the norm of the residual's component along z.
  [[nodiscard]] double measure_residual_along(const Vector& z) const;
  // These two count the corrections of the current solve that were null vectors.
  void record_null_vector() { null_vector_count_ += 1; }
  [[nodiscard]] int get_null_vector_count() const { return null_vector_count_; }

 private:
  enum class Source { none, attached, components };
  // A mask has one flag for each connected component.
  using ComponentMask = std::vector<bool>;
  struct ComponentProperties {
    std::vector<double> row_counts;
    ComponentMask has_zero_row_sums;
    ComponentMask has_zero_column_sums;
    // These three are true if they hold for a component on any rank.
    bool has_right_null_vector = false;
    bool has_left_null_vector = false;
    bool has_one_sided_null_vector = false;
  };
  enum class Sides { none, right, both };

  void find_components();
  const ComponentProperties& classify_components();
  [[nodiscard]] Sides classify_attached_space();
  [[nodiscard]] Projector make_attached_projector() const;
  [[nodiscard]] Projector make_component_projector(ComponentMask mask) const;
  [[nodiscard]] Projector make_scaled_projector(Projector projector) const;
  [[nodiscard]] double measure_projected_part(const Projector& projector);
  [[nodiscard]] bool try_attached_projector(bool allows_oblique);
  [[nodiscard]] bool try_component_projector(bool allows_oblique);
  void set_projector(Source source, Projector projector, bool is_oblique);

  SolverBackend& backend_;
  Iterate& iterate_;
  const ConvergenceCriterion& criterion_;
  Vector workspace_;

  // These members are valid until the operator changes.
  std::optional<features::Components> components_;
  bool has_searched_graph_ = false;
  bool has_floating_component_ = false;
  // The graph search has found these components, which no projector uses yet.
  std::optional<features::Components> split_components_;
  int index_base_ = 0;
  std::optional<ComponentProperties> properties_;

  // These members are valid for one solve, since a null space can be attached at any time.
  Source source_ = Source::none;
  ComponentMask projected_components_;
  int null_vector_count_ = 0;
  bool is_oblique_ = false;
  bool has_ended_oblique_ = false;
  bool has_one_sided_attached_ = false;
};

}  // namespace solver_advisor::solve
