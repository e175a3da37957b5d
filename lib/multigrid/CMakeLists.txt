solver_advisor_add_library(
  multigrid
  SOURCES axis_coarsening.cpp axis_transfer.cpp banded_solver.cpp block_tridiagonal.cpp
          box_exchange.cpp fine_lines.cpp galerkin_product.cpp grid.cpp grid_detection.cpp
          grid_multigrid.cpp interpolation_weights.cpp line_smoother.cpp row_layout.cpp
          stencil_assembly.cpp symmetrisation.cpp
  LINKS solver_advisor_config)
