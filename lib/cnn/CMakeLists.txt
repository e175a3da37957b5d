solver_advisor_add_library(
  cnn
  SOURCES layers.cpp network.cpp training.cpp
  LINKS solver_advisor_ml
  PRIVATE_LINKS DNNL::dnnl OpenMP::OpenMP_CXX)
