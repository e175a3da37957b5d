#include "advise/applicability_filter.hpp"

#include "base/error.hpp"

namespace solver_advisor::advise {
namespace {

using features::Features;
using enum features::Feature;

void check_declared_structure(Structure structure, const Features& features) {
  // Six printed digits or single-precision assembly can cause this much asymmetry.
  constexpr double kMaxAsymmetry = 1e-5;
  if (structure != Structure::unknown && features[asymmetry] > kMaxAsymmetry) {
    base::throw_error(
        base::ErrorCode::invalid_argument,
        "the matrix is declared symmetric, but differs from its transpose by {:.1g} of its "
        "size. Look for replaced Dirichlet rows or a missing triangle, or remove the declaration.",
        features[asymmetry]);
  }
  if (structure == Structure::definite && features[positive_diagonal_share] < 1 &&
      features[negative_diagonal_share] < 1) {
    base::throw_error(
        base::ErrorCode::invalid_argument,
        "the matrix is declared definite, but its diagonal has zeros or both signs. Declare "
        "it symmetric or indefinite instead.");
  }
}

}  // namespace

ApplicabilityFilter::ApplicabilityFilter(const Features& features, const Request& request)
    : satisfied_(request.get_packages()),
      is_iterative_only_(request.get_parameters().is_iterative_only) {
  const Structure structure = request.get_parameters().structure;
  check_declared_structure(structure, features);
  const bool is_symmetric = structure != Structure::unknown || features::is_symmetric(features);
  const bool may_be_definite =
      structure == Structure::definite || (is_symmetric && structure != Structure::indefinite &&
                                           !features::is_known_indefinite(features));
  const bool is_positive = may_be_definite && features[positive_diagonal_share] == 1;
  satisfied_.add(config::Requirement::one_rank, request.get_parameters().rank_count == 1);
  satisfied_.add(config::Requirement::two_ranks, request.get_parameters().rank_count == 2);
  satisfied_.add(config::Requirement::many_ranks, request.get_parameters().rank_count > 1);
  satisfied_.add(config::Requirement::symmetric, is_symmetric);
  satisfied_.add(config::Requirement::positive, is_positive);
  satisfied_.add(config::Requirement::definite,
                 is_positive || (may_be_definite && features[negative_diagonal_share] == 1));
  satisfied_.add(config::Requirement::stored_diagonal, features[missing_diagonal_share] == 0);
  satisfied_.add(config::Requirement::nonzero_diagonal, features[zero_diagonal_share] == 0);
  satisfied_.add(config::Requirement::diagonal_matrix, features::is_diagonal(features));
  satisfied_.add(config::Requirement::saddle_point, features[zero_diagonal_share] > 0 &&
                                                        features[zero_diagonal_share] < 0.5 &&
                                                        features[pattern_symmetry] > 0.9);
  satisfied_.add(config::Requirement::blocks_of_2, features[block_size] == 2);
  satisfied_.add(config::Requirement::blocks_of_3, features[block_size] == 3);
  // On several ranks MUMPS traverses its elimination tree recursively, and a long path overflows
  // the stack.
  satisfied_.add(config::Requirement::shallow, request.get_parameters().rank_count == 1 ||
                                                   features[rows] <= 5000 ||
                                                   features[graph_depth] <= 5000);
  satisfied_.add(config::Requirement::builder, request.get_parameters().allows_builders);
  satisfied_.add(config::Requirement::large, features[nonzeros] >= config::kLargeNonzeroCount);
}

}  // namespace solver_advisor::advise
