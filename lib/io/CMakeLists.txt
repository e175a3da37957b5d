solver_advisor_add_library(
  io
  SOURCES csv.cpp files.cpp formats.cpp harwell_boeing.cpp matrix_file.cpp matrix_market.cpp
          petsc_binary.cpp petsc_triangle.cpp system_file.cpp unsupported_formats.cpp
          vector_file.cpp
  LINKS solver_advisor_sparse
  PRIVATE_LINKS ZLIB::ZLIB)
