if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "GCC 16 or later is required, but ${CMAKE_CXX_COMPILER} is version "
                      "${CMAKE_CXX_COMPILER_VERSION}. `conda env create -f environment.yml` provides it.")
endif()

set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_INSTALL_RPATH $ORIGIN $ORIGIN/../${CMAKE_INSTALL_LIBDIR})
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

add_compile_options(
  "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow>"
  # Designated initialisers omit members intentionally.
  "$<$<COMPILE_LANGUAGE:CXX>:-Wno-missing-field-initializers>"
  # In a unity build, GCC takes the source files for headers.
  "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>"
  # These let loops with reductions, branches and square roots vectorise, without an OpenMP runtime.
  "$<$<COMPILE_LANGUAGE:C,CXX>:-fopenmp-simd;-fno-math-errno;-fno-trapping-math>")
if(SOLVER_ADVISOR_WERROR)
  set(CMAKE_COMPILE_WARNING_AS_ERROR ON)
endif()

# Most of the compile time is spent on the standard library's templates, which a unity build
# instantiates once for several files. Names in anonymous namespaces must be unique in a target.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)

# Parsing these headers takes a third of the compile time of a typical source file.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(solver_advisor_precompiled OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/empty.cpp)
set(standard_headers algorithm array cmath expected filesystem format functional map memory numeric
                     optional ranges span string variant vector)
list(TRANSFORM standard_headers REPLACE ".+" "$<$<COMPILE_LANGUAGE:CXX>:<\\0$<ANGLE-R>>")
target_precompile_headers(solver_advisor_precompiled PRIVATE ${standard_headers})

# Where a target's flags differ, as with OpenMP, GCC parses the headers instead, but Clang fails.
function(solver_advisor_use_precompiled_headers target)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    target_precompile_headers(${target} REUSE_FROM solver_advisor_precompiled)
    set_target_properties(${target} PROPERTIES PCH_WARN_INVALID OFF)
    file(GLOB c_sources *.c)
    set_source_files_properties(${c_sources} PROPERTIES SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
  endif()
endfunction()

# Adds the headers in the current directory to `target` as a file set with visibility `scope`.
#
# Header verification skips a header that is the first include of the source file with its name.
# Verifying those too takes four more minutes.
function(solver_advisor_add_directory_headers target scope base_directory)
  file(GLOB headers CONFIGURE_DEPENDS *.hpp)
  target_sources(${target} ${scope} FILE_SET HEADERS BASE_DIRS ${base_directory} FILES ${headers})
  foreach(header ${headers})
    cmake_path(REPLACE_EXTENSION header .cpp OUTPUT_VARIABLE source)
    cmake_path(GET header FILENAME file_name)
    if(EXISTS ${source})
      file(STRINGS ${source} first_include REGEX "^#include" LIMIT_COUNT 1)
      if(first_include MATCHES "[\"/]${file_name}\"")
        set_property(SOURCE ${header} PROPERTY SKIP_LINTING ON)
      endif()
    endif()
  endforeach()
endfunction()

# Defines the static library solver_advisor_<name> for one directory of lib/. LINKS are its public
# dependencies, and PRIVATE_LINKS those that its dependents do not inherit. MODULE_SOURCES need
# oneDNN or xgboost, so they get objects of their own, which the core library does not link.
function(solver_advisor_add_library name)
  cmake_parse_arguments(LIBRARY "" "" "SOURCES;MODULE_SOURCES;LINKS;PRIVATE_LINKS" ${ARGN})
  add_library(solver_advisor_${name} STATIC ${LIBRARY_SOURCES} ${LIBRARY_MODULE_SOURCES})
  set_property(SOURCE ${LIBRARY_MODULE_SOURCES} PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
  solver_advisor_add_directory_headers(solver_advisor_${name} PUBLIC ${PROJECT_SOURCE_DIR}/lib)
  solver_advisor_use_precompiled_headers(solver_advisor_${name})
  target_link_libraries(solver_advisor_${name} PUBLIC ${LIBRARY_LINKS} PRIVATE ${LIBRARY_PRIVATE_LINKS})
endfunction()
