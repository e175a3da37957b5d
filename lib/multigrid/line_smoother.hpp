#pragma once

#include <cstdint>
#include <vector>

#include "multigrid/box_exchange.hpp"
#include "multigrid/stencil_matrix.hpp"

namespace solver_advisor::multigrid {

// Gauss-Seidel relaxation that solves for all unknowns of a line at once. Couplings to ghost nodes
// use the values from before the sweep. The member functions are collective.
class LineSmoother {
 public:
  explicit LineSmoother(StencilMatrix matrix);

  // Sweeps forwards, starting from x = 0 unless `has_guess` is set.
  void sweep_forwards(const GridArray& b, GridArray& x, bool has_guess);
  // Sweeps backwards, which is the adjoint of sweeping forwards.
  void sweep_backwards(const GridArray& b, GridArray& x);
  // Computes b - A x. It is cheaper if x is the result of one sweep from x = 0.
  void compute_residual(const GridArray& b, GridArray& x, bool is_first_sweep, GridArray& residual);

  // The positions of a coefficient and of its operand, relative to the node's first values.
  struct Term {
    std::int64_t coefficient;
    std::int64_t operand;
  };

 private:
  // Some couplings, listed for each unknown.
  using TermLists = std::vector<std::vector<Term>>;

  template <class Predicate>
  [[nodiscard]] TermLists list_terms(const Predicate& is_included) const;
  // Stores b - (the terms' part of A) x in `line_buffer_`. `b` may be null for zero.
  // `direction` is 1 or -1, and tells which line comes next.
  void subtract_terms(const TermLists& terms, const float* b, const GridArray& x, const Point& node,
                      int direction);
  // Also subtracts the terms that reach the ghost nodes before and after the line.
  void subtract_ghost_terms(const std::array<TermLists, 2>& terms, const GridArray& x,
                            const Point& node);
  [[nodiscard]] bool borders_ghost_line(const Point& node) const;
  void compute_damping(const Point& first_node);
  void add_damping(const GridArray& x, const Point& node);
  void relax_line(const GridArray& b, GridArray& x, const Point& node, bool has_guess,
                  int direction);
  [[nodiscard]] float* get_factors(const Point& node);

  StencilMatrix matrix_;
  Box box_;
  BoxExchange exchange_;
  AxisSet has_neighbours_;
  TermLists all_terms_;
  // The couplings to the preceding lines, to the following lines, and to both.
  TermLists lower_terms_;
  TermLists upper_terms_;
  TermLists off_line_terms_;
  // The couplings that reach beyond each end of a line: those within it, and all but the upper
  // ones.
  std::array<TermLists, 2> line_end_terms_;
  std::array<TermLists, 2> lower_end_terms_;
  // The addition to the diagonal that keeps a sweep convergent despite strong couplings to ghosts.
  GridArray damping_;
  bool is_damped_ = false;
  platform::ZeroedArray<float> factors_;
  std::vector<float> line_buffer_;
  std::vector<float> substitution_buffer_;
};

}  // namespace solver_advisor::multigrid
