include(CMakePackageConfigHelpers)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/solver_advisor)
configure_file(cmake/solver_advisorConfig.cmake.in solver_advisorConfig.cmake @ONLY)
write_basic_package_version_file(solver_advisorConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT solver_advisor_targets NAMESPACE solver_advisor:: DESTINATION ${package_directory})
install(FILES cmake/find_petsc.cmake ${PROJECT_BINARY_DIR}/solver_advisorConfig.cmake
              ${PROJECT_BINARY_DIR}/solver_advisorConfigVersion.cmake DESTINATION ${package_directory})
if(SOLVER_ADVISOR_STATIC)
  install(EXPORT solver_advisor_static NAMESPACE solver_advisor:: DESTINATION ${package_directory})
endif()
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

file(RELATIVE_PATH pkgconfig_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(library solver_advisor solver_advisor_fortran)
  if(TARGET ${library})
    configure_file(cmake/${library}.pc.in ${library}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/${library}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
  endif()
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_NAME solver-advisor)
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
