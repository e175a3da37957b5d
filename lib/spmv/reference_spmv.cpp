#include "spmv/reference_spmv.hpp"

namespace solver_advisor::spmv {

// The alignment makes the speed independent of the address that the linker assigns.
[[gnu::aligned(64), gnu::noinline]] void ReferenceSpmv::multiply_vector() {
  const std::int32_t* const offsets = pattern.offsets.data();
  const std::int32_t* const indices = pattern.indices.data();
  const std::int32_t row_count = pattern.get_row_count();
  for (std::int32_t row = 0; row < row_count; ++row) {
    double sum = 0;
    for (std::int64_t entry = offsets[row]; entry < offsets[row + 1]; ++entry) {
      sum += values[entry] * x[indices[entry]];
    }
    y[row] = sum;
  }
}

}  // namespace solver_advisor::spmv
