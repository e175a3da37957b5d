solver_advisor_add_library(
  spmv
  SOURCES background_load.cpp block_timing.cpp block_trace.cpp branch_predictor.cpp
          cost_parameters.cpp embedded_shipped_profile.c encoding.cpp generator.cpp
          graph_patterns.cpp grid_patterns.cpp probe.cpp
          profile.cpp reference_spmv.cpp row_loops.cpp sample.cpp variations.cpp
  MODULE_SOURCES calibration.cpp fitting.cpp paper_networks.cpp predictor.cpp
  LINKS solver_advisor_cnn solver_advisor_io solver_advisor_model)
