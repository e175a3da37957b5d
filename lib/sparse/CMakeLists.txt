solver_advisor_add_library(
  sparse
  SOURCES distributed_part.cpp linear_system.cpp matrix.cpp residual.cpp triplets.cpp
          validation.cpp
  LINKS solver_advisor_platform
  PRIVATE_LINKS Eigen3::Eigen ZLIB::ZLIB)
