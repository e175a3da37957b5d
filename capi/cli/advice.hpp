#pragma once

#include <cstddef>

#include "advise/ranking.hpp"
#include "cli/output.hpp"

namespace solver_advisor::cli {

// Returns a header row and one row for each of the first `candidate_count` candidates.
[[nodiscard]] Table make_ranking_table(const advise::Ranking& ranking, std::size_t candidate_count);

// Throws if the model ranks application-defined solvers, which have no PETSc options.
void require_petsc_candidates(const advise::Ranking& ranking);

}  // namespace solver_advisor::cli
