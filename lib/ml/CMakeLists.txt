solver_advisor_add_library(
  ml
  SOURCES adam.cpp ensemble.cpp folds.cpp forest.cpp mlp.cpp mlp_training.cpp
          neighbours.cpp nnls.cpp skip_gram.cpp
  MODULE_SOURCES boosting.cpp
  LINKS solver_advisor_platform Eigen3::Eigen
  PRIVATE_LINKS PkgConfig::xgboost OpenMP::OpenMP_CXX nlohmann_json::nlohmann_json)
