solver_advisor_add_library(
  base
  SOURCES communicator.cpp format.cpp text.cpp
  LINKS Threads::Threads)
