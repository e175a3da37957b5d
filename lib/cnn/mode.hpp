#pragma once

namespace solver_advisor::cnn {

// An inference network has no backward primitives, and so is faster to construct.
enum class NetworkMode { inference, training };

// A training pass enables dropout, and batch normalisation uses the statistics of the batch.
enum class Pass { inference, training };

}  // namespace solver_advisor::cnn
