cmake_minimum_required(VERSION 3.25)
project(windrow VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Event-time windows over files and streams")

option(WINDROW_TESTS "Build the tests" OFF)
option(WINDROW_FUZZ "Build the libFuzzer programs; needs clang" OFF)
option(WINDROW_WERROR "Make compiler warnings errors" OFF)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Arrow.cmake)
include(cmake/Layers.cmake)

add_subdirectory(proto)

# Lowest layer first. A layer may use only the layers that it links.
foreach(layer
    base
    storage
    time
    table
    expr
    aggregate
    window
    format
    connector
    http
    kafka
    runtime
    graph
    udf
    numaflow
    hop
    inspect
    plot
    cli)
  add_subdirectory(src/${layer})
endforeach()

if(WINDROW_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(WINDROW_TESTS OR WINDROW_FUZZ)
  add_subdirectory(fuzz)
endif()
