solver_advisor_add_library(
  dataset
  SOURCES corpus.cpp dataset.cpp feature_table.cpp history.cpp measurement.cpp table_writer.cpp
          tables.cpp
  LINKS solver_advisor_advise)
