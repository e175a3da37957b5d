solver_advisor_add_tests(
  host-tests
  SOURCES file_system_test.cpp process_state_test.cpp property_test.cpp
  LINKS solver_advisor OpenMP::OpenMP_CXX GTest::gtest_main)
add_dependencies(host-tests comma-locale)

# These tests replace operator new, which does not affect the shared library's private libstdc++.
solver_advisor_add_tests(
  allocation-tests
  SOURCES allocation_test.cpp allocation_tracker.cpp
  LINKS solver_advisor_static GTest::gtest_main)

# The remaining test needs the distribution's Python, compiler and C++ runtime. It applies only if
# the dependencies come from the distribution too, because those of conda need conda's runtime.
set(system_directory /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
file(GLOB system_libstdcxx_versions ${system_directory}/libstdc++.so.6.0.*[0-9])
if(NOT SOLVER_ADVISOR_STATIC_LIBSTDCXX OR NOT system_libstdcxx_versions OR NOT dnnl_DIR MATCHES "^/usr/lib/"
   OR NOT EXISTS /usr/bin/python3 OR NOT EXISTS /usr/bin/g++)
  message(STATUS "Skipping the test old-cxx-runtime")
  return()
endif()
# The link libstdc++.so.6 may point to a newer version that was installed next to the original.
list(SORT system_libstdcxx_versions COMPARE NATURAL)
list(GET system_libstdcxx_versions 0 oldest_libstdcxx)
set(libraries $<TARGET_FILE:solver_advisor> $<TARGET_FILE:solver_advisor_network>
              $<TARGET_FILE:solver_advisor_training>)
if(SOLVER_ADVISOR_SOLVES)
  list(APPEND libraries $<TARGET_FILE:solver_advisor_petsc>)
  set(petsc_example $<TARGET_FILE:example-petsc-c>)
endif()
list(JOIN libraries : libraries)
add_test(
  NAME old-cxx-runtime
  COMMAND ${CMAKE_COMMAND} -E env LIBRARIES=${libraries} PETSC_EXAMPLE=${petsc_example} OLD_CXX=/usr/bin/g++
          OLD_RUNTIME=${oldest_libstdcxx}:${system_directory}/libgcc_s.so.1:${system_directory}/libgomp.so.1
          /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/old_runtime_test.py)
