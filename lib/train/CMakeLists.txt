solver_advisor_add_library(
  train
  SOURCES adaptation.cpp comparison.cpp cross_validation.cpp evaluation.cpp forest_training.cpp
          index_training.cpp interval_training.cpp network_training.cpp paper_training.cpp
          recommendation.cpp scoring.cpp selections.cpp selectors.cpp sequence_cost.cpp setup_fraction_training.cpp training.cpp
          work_training.cpp
  LINKS solver_advisor_dataset)
