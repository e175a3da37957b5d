add_compile_definitions($<$<COMPILE_LANGUAGE:CXX>:SOLVER_ADVISOR_VERSION="${PROJECT_VERSION}">)

# Installs a public library and exports it as solver_advisor::NAME.
function(solver_advisor_publish target name)
  add_library(solver_advisor::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} VERSION ${PROJECT_VERSION}
                                             SOVERSION ${PROJECT_VERSION_MAJOR})
  install(TARGETS ${target} EXPORT solver_advisor_targets FILE_SET HEADERS)
endfunction()

set(api_export_map ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# Hides every symbol of a shared library that the version script `export_map` does not list.
function(solver_advisor_export_only target export_map)
  target_link_options(${target} PRIVATE LINKER:--version-script=${export_map} LINKER:--as-needed)
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${export_map})
  if(SOLVER_ADVISOR_STATIC_LIBSTDCXX)
    # A process has one libstdc++.so.6, and the application's may be older than the compiler's, so
    # each library contains a hidden copy. libgcc_s stays shared, because a process must have one
    # unwinder. With nodelete, dlclose() cannot leak the copy's emergency pool for exceptions.
    target_link_options(
      ${target} PRIVATE "$<$<LINK_LANGUAGE:CXX>:-static-libstdc++;LINKER:--gc-sections,-z,nodelete>")
    # std::format converts 16-bit floats with functions that libgcc_s has only since GCC 12 and 13,
    # so these come from libgcc.a, which contains no unwinder.
    target_link_options(${target} PRIVATE "$<$<LINK_LANG_AND_ID:CXX,GNU>:LINKER:-u,__extendbfsf2,-u,__extendhfsf2>")
    target_link_libraries(${target} PRIVATE "$<$<LINK_LANG_AND_ID:CXX,GNU>:gcc>")
    if(NOT SOLVER_ADVISOR_TESTS)
      # The debug information in libstdc++.a would add about 13 MB to each library.
      target_link_options(${target} PRIVATE $<$<CONFIG:Release>:LINKER:--strip-debug>)
    endif()
  endif()
endfunction()

# The shared and the static library share these objects.
add_library(solver_advisor_api OBJECT advice.cpp boundary.cpp capture.cpp config.cpp diagnoses.cpp
                                      features.cpp guard.cpp matrix.cpp preconditioner.cpp request.cpp
                                      solver.cpp spmv.cpp table.cpp)
solver_advisor_add_directory_headers(solver_advisor_api PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(solver_advisor_api PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(solver_advisor_api PUBLIC solver_advisor_collect)
if(SOLVER_ADVISOR_TESTS)
  # abidiff reads the types from the debug information.
  target_compile_options(solver_advisor_api PRIVATE -g)
endif()

file(GLOB public_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/solver_advisor/*)
# petsc.h cannot be verified with the core's include path.
set_property(SOURCE ${PROJECT_SOURCE_DIR}/include/solver_advisor/petsc.h PROPERTY SKIP_LINTING ON)
function(solver_advisor_add_public_headers target)
  target_sources(${target} PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR}/include FILES ${public_headers})
  # Consumers with CMake before 3.23 ignore file sets.
  target_include_directories(${target} INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endfunction()

add_library(solver_advisor SHARED module_loader.cpp)
solver_advisor_add_public_headers(solver_advisor)
target_link_libraries(solver_advisor PRIVATE solver_advisor_api ${CMAKE_DL_LIBS})
solver_advisor_export_only(solver_advisor ${api_export_map})
solver_advisor_publish(solver_advisor solver_advisor)

# A module's interface is private to one version, so its file name contains the version.
set(module_suffix -${PROJECT_VERSION}.so)
foreach(module network solver training)
  string(TOUPPER SOLVER_ADVISOR_${module}_MODULE macro_name)
  target_compile_definitions(solver_advisor PRIVATE ${macro_name}="libsolver_advisor_${module}${module_suffix}")
endforeach()

# Defines a module that the core loads on first use. The remaining arguments are its sources.
function(solver_advisor_add_module target)
  add_library(${target} MODULE ${ARGN})
  set_target_properties(${target} PROPERTIES SUFFIX ${module_suffix})
  solver_advisor_export_only(${target} ${api_export_map})
  install(TARGETS ${target} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endfunction()

foreach(module network training)
  set(target solver_advisor_${module})
  add_library(${target}_objects OBJECT ${module}_module.cpp)
  target_include_directories(${target}_objects PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${target}_objects PUBLIC solver_advisor_train)
  solver_advisor_add_module(${target})
  target_link_libraries(${target} PRIVATE ${target}_objects)
  add_dependencies(solver_advisor ${target})
endforeach()

# The allocation tests also need this library, because only it calls a replaced operator new.
if(SOLVER_ADVISOR_STATIC OR SOLVER_ADVISOR_TESTS)
  add_library(solver_advisor_static STATIC static_modules.cpp)
  foreach(component api network_objects training_objects ${SOLVER_ADVISOR_LIBRARIES})
    target_sources(solver_advisor_static PRIVATE $<TARGET_OBJECTS:solver_advisor_${component}>)
  endforeach()
  solver_advisor_add_public_headers(solver_advisor_static)
  target_include_directories(solver_advisor_static PRIVATE ${PROJECT_SOURCE_DIR}/lib)
  target_link_libraries(
    solver_advisor_static PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen> ZLIB::ZLIB Threads::Threads
                                  OpenMP::OpenMP_CXX DNNL::dnnl ${xgboost_LINK_LIBRARIES})
  set_target_properties(solver_advisor_static PROPERTIES EXPORT_NAME static OUTPUT_NAME solver_advisor
                                                         VERIFY_PRIVATE_HEADER_SETS OFF)
endif()
if(SOLVER_ADVISOR_STATIC)
  add_library(solver_advisor::static ALIAS solver_advisor_static)
  # It has a separate export set, because only its consumers must find its dependencies.
  install(TARGETS solver_advisor_static EXPORT solver_advisor_static FILE_SET HEADERS)
endif()

add_subdirectory(cli)
if(SOLVER_ADVISOR_PETSC)
  add_subdirectory(petsc)
endif()
if(SOLVER_ADVISOR_FORTRAN)
  add_subdirectory(fortran)
endif()
if(SOLVER_ADVISOR_BUILDS_PYTHON)
  add_subdirectory(python)
endif()
