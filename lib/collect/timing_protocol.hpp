#pragma once

#include <span>

#include "collect/solver_process.hpp"
#include "dataset/measurement.hpp"

namespace solver_advisor::collect {

enum class TimingProtocol {
  // Uses one right-hand side, and repeats a short solve that is within twice the best time.
  quick,
  // Like `quick`, but omits Command::inspect_solve and so the split of the setup time.
  brief,
  // Follows Yeom et al. (2016): 10 right-hand sides, 11 runs of each, the first run discarded, and
  // the median of the rest.
  paper,
};

// A run that waits for a core for a larger fraction of its time is repeated, for up to
// `timeout_seconds`.
struct BusyCoreLimit {
  double max_wait_fraction = 0.1;
  double timeout_seconds = 60;
};

// Times `row.options` at `row.rtol` under `row.time_limit`, and stores the results in `row`.
// `best_seconds` is the best time on this system so far. If `b` is empty, the right-hand sides are
// random. Throws if the core stays busy.
void measure_solve(SolverProcess& solver, TimingProtocol protocol, double best_seconds,
                   std::span<const double> b, dataset::Measurement& row,
                   const BusyCoreLimit& busy_limit = {});

}  // namespace solver_advisor::collect
