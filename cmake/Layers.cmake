# Parsing headers costs more than compiling most files. So each target is compiled as one file (a
# unity build), and the headers that nearly all of them need are parsed once and precompiled.

# windrow_precompiled_headers(TARGET header...)
function(windrow_precompiled_headers target)
  file(CONFIGURE OUTPUT ${target}.cpp CONTENT "")
  add_library(${target} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp)
  target_link_libraries(${target} PRIVATE fmt::fmt)
  set_target_properties(${target} PROPERTIES
    EXPORT_COMPILE_COMMANDS OFF
    POSITION_INDEPENDENT_CODE ON)
  target_precompile_headers(${target} PRIVATE
    <algorithm> <array> <atomic> <charconv> <chrono> <cmath> <condition_variable> <deque>
    <filesystem> <functional> <map> <memory> <mutex> <optional> <set> <span> <string> <thread>
    <unordered_map> <variant> <vector> <fmt/format.h> ${ARGN})
  # The precompiled file differs in each build folder. ccache hashes this description in its place,
  # so that the release, test and wheel builds share their objects.
  get_target_property(headers ${target} PRECOMPILE_HEADERS)
  foreach(ending gch pch)
    file(CONFIGURE OUTPUT CMakeFiles/${target}.dir/cmake_pch.hxx.${ending}.sum
      CONTENT "@headers@ @fmt_VERSION@ @GTest_VERSION@" @ONLY)
  endforeach()
endfunction()
windrow_precompiled_headers(windrow_headers)

# windrow_compile(TARGET [COLD] [SOURCES file...] [HOT file...] [APART file...])
#   COLD     None of the target's code runs once for each row, so it is optimised lightly.
#   SOURCES  These are compiled together.
#   HOT      These hold the loops over rows. An optimised build compiles each on its own, since the
#            compiler inlines less in a large file.
#   APART    These are always compiled on their own.
function(windrow_compile target)
  cmake_parse_arguments(ARG "COLD" "" "SOURCES;HOT;APART" ${ARGN})
  target_sources(${target} PRIVATE ${ARG_SOURCES} ${ARG_HOT} ${ARG_APART})
  if(CMAKE_BUILD_TYPE MATCHES "^Rel")
    list(APPEND ARG_APART ${ARG_HOT})
  endif()
  set_property(SOURCE ${ARG_APART} PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
  if(ARG_COLD)
    # The linker may pick this target's copy of an inline function for all callers, and below -O2
    # the copy that frees a column would visit each of its cells.
    target_compile_options(${target} PRIVATE "$<$<CONFIG:Release>:-O2;-fno-inline-functions>")
  endif()
  # Shared libraries hold their own copies of the layers.
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    UNITY_BUILD ${WINDROW_UNITY}
    UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  target_precompile_headers(${target} REUSE_FROM windrow_headers)
endfunction()

# windrow_layer(NAME <as windrow_compile> [USES layer...] [PUBLIC library...] [PRIVATE library...])
# Makes the current folder the static library windrow_NAME.
function(windrow_layer name)
  cmake_parse_arguments(ARG "" "" "USES;PUBLIC;PRIVATE" ${ARGN})
  list(TRANSFORM ARG_USES PREPEND windrow_)
  add_library(windrow_${name} STATIC)
  windrow_compile(windrow_${name} ${ARG_UNPARSED_ARGUMENTS})
  target_include_directories(windrow_${name} PUBLIC
    ${PROJECT_SOURCE_DIR}/src ${PROJECT_BINARY_DIR}/generated)
  target_link_libraries(windrow_${name} PUBLIC ${ARG_USES} ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
endfunction()

# windrow_module(TARGET [NAME name] <as windrow_compile> PRIVATE library...)
# Makes lib/windrow/libwindrow_NAME.so, which base/module.h loads at run time. A module holds its
# own copy of the layers up to `table`, so it needs nothing from the program.
function(windrow_module name)
  cmake_parse_arguments(ARG "" "NAME" "PRIVATE" ${ARGN})
  add_library(windrow_${name} MODULE)
  windrow_compile(windrow_${name} ${ARG_UNPARSED_ARGUMENTS})
  if(ARG_NAME)
    set_target_properties(windrow_${name} PROPERTIES OUTPUT_NAME windrow_${ARG_NAME})
  endif()
  target_link_libraries(windrow_${name} PRIVATE windrow_table ${ARG_PRIVATE})
  set_target_properties(windrow_${name} PROPERTIES
    CXX_VISIBILITY_PRESET hidden
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/windrow
    INSTALL_RPATH $ORIGIN)
  # A missing function would otherwise show only when it is called.
  target_link_options(windrow_${name} PRIVATE $<$<CONFIG:Release>:LINKER:--no-undefined>)
  install(TARGETS windrow_${name} LIBRARY DESTINATION lib/windrow)
endfunction()

# windrow_compile_as_test(TARGET)
# Test bodies run once, so optimising them would only slow the build.
function(windrow_compile_as_test target)
  target_compile_options(${target} PRIVATE -O0 -fPIC)
  target_precompile_headers(${target} REUSE_FROM windrow_test_headers)
  target_link_libraries(${target} PRIVATE GTest::gmock)
endfunction()

# windrow_test(NAME SOURCES file... USES layer... [PRIVATE library...])
# Makes the GoogleTest program NAME_test. Its tests carry the label NAME.
function(windrow_test name)
  cmake_parse_arguments(ARG "" "" "SOURCES;USES;PRIVATE" ${ARGN})
  list(TRANSFORM ARG_USES PREPEND windrow_)
  add_executable(${name}_test ${ARG_SOURCES})
  target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  windrow_compile_as_test(${name}_test)
  set_target_properties(${name}_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(${name}_test PRIVATE ${ARG_USES} ${ARG_PRIVATE} GTest::gmock_main)
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST PROPERTIES LABELS ${name} TIMEOUT 300)
endfunction()
