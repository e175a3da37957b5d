solver_advisor_add_library(
  config
  SOURCES air_generator.cpp block_generator.cpp built_in_generators.cpp catalogue.cpp
          custom_candidates.cpp description.cpp embedded_catalogue.c grid_generator.cpp
          p_multigrid_generator.cpp petsc_options.cpp problem_context.cpp requirements.cpp
          safeguards.cpp similarity.cpp solver_config.cpp variants.cpp
  LINKS solver_advisor_features solver_advisor_io)
