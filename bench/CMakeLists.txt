add_subdirectory(generators)
add_subdirectory(benchmarks)
if(SOLVER_ADVISOR_SOLVES)
  add_subdirectory(applications)
endif()

add_custom_target(
  shipped-model
  COMMAND solver-advisor train bench/data/tables --from-scratch --skip-comparison
          --out lib/model/shipped.model
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMENT "Training the shipped model; build again to embed it")
