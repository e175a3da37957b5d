# run.py compiles the timer itself. This target applies the project's warnings and lint to it.
add_library(application-timer OBJECT timer.c)
target_compile_definitions(application-timer PRIVATE _GNU_SOURCE)
target_link_libraries(application-timer PRIVATE solver_advisor::host_petsc)
