set(tests advice_test.py)
if(SOLVER_ADVISOR_SOLVES)
  list(APPEND tests solve_test.py ../../examples/scipy_solve.py)
  # A custom PETSc has no matching petsc4py.
  if(NOT PETSC_DIR)
    list(APPEND tests petsc_test.py ../../examples/petsc4py_solve.py ../../examples/slepc_shift_invert.py)
  endif()
endif()
foreach(test ${tests})
  cmake_path(GET test STEM name)
  add_test(NAME python-${name} COMMAND Python::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${test})
  set_tests_properties(python-${name} PROPERTIES TIMEOUT 300 ENVIRONMENT
                       "PYTHONPATH=${PROJECT_BINARY_DIR}/python;${mpi_test_environment}")
endforeach()
