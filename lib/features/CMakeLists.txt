solver_advisor_add_library(
  features
  SOURCES advanced.cpp basic.cpp block_triangular.cpp blocks.cpp boundary_rows.cpp
          breadth_first_search.cpp components.cpp diagnoses.cpp extract.cpp fill.cpp graph.cpp
          graph_features.cpp halo_exchange.cpp hints.cpp ilu_probe.cpp matrix_statistics.cpp
          probe.cpp profile.cpp row_sample.cpp row_statistics.cpp sampled.cpp spectrum.cpp
          submatrix.cpp
  LINKS solver_advisor_sparse
  PRIVATE_LINKS Eigen3::Eigen)
