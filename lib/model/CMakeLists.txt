solver_advisor_add_library(
  model
  SOURCES container.cpp embedded_shipped_model.c model.cpp
  LINKS solver_advisor_ml
  PRIVATE_LINKS nlohmann_json::nlohmann_json ZLIB::ZLIB)
