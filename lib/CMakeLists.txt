# Each library depends only on those before it.
set(SOLVER_ADVISOR_LIBRARIES base platform sparse io features config multigrid ml model cnn spmv
                             advise solve dataset collect train)
foreach(library ${SOLVER_ADVISOR_LIBRARIES})
  add_subdirectory(${library})
endforeach()
set(SOLVER_ADVISOR_LIBRARIES ${SOLVER_ADVISOR_LIBRARIES} PARENT_SCOPE)
