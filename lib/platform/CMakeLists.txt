solver_advisor_add_library(
  platform
  SOURCES machine.cpp memory.cpp
  LINKS solver_advisor_base)
