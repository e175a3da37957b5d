#pragma once

namespace solver_advisor::spmv {

// Holds the costs of the reference SpMV on one machine. A step is one entry or the end of one row.
struct UnitCosts {
  double short_row_step_seconds = 0;
  // Long rows are limited by the latency of dependent additions.
  double long_row_step_seconds = 0;
  // This penalty applies to each row whose length is mispredicted.
  double branch_miss_seconds = 0;
  // These costs apply per byte of a matrix that is streamed from the last-level cache or from main
  // memory.
  double cache_byte_seconds = 0;
  double memory_byte_seconds = 0;
  // These penalties apply per scattered load of x from the last-level cache or from main memory.
  double cache_miss_seconds = 0;
  double memory_miss_seconds = 0;
};

// Times seven small SpMVs, which takes about 30 ms and 20 MB.
[[nodiscard]] UnitCosts probe_unit_costs();

// Measures only `short_row_step_seconds`, which takes about 0.3 ms.
[[nodiscard]] double probe_short_row_step_seconds();

}  // namespace solver_advisor::spmv
