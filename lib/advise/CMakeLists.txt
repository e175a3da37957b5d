solver_advisor_add_library(
  advise
  SOURCES advisor.cpp applicability_filter.cpp block_work.cpp candidate.cpp explanation.cpp
          family_work.cpp forest_cost_model.cpp grid_work.cpp loaded_model.cpp
          matrix_description.cpp model_inputs.cpp model_outputs.cpp network_cost_model.cpp
          p_multigrid_work.cpp paper_cost_model.cpp paper_method.cpp ranking.cpp request.cpp
          setup_analysis.cpp training_index.cpp work_correction.cpp work_estimate.cpp
          rank_scaling.cpp
  LINKS solver_advisor_multigrid solver_advisor_spmv)
