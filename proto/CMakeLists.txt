# The messages of the .proto files, as "proto/NAME.pb.h". They are generated while CMake configures,
# so that clang-tidy finds the headers in a folder where nothing was built.
set(generated ${CMAKE_CURRENT_BINARY_DIR}/include/proto)
set(sources)
foreach(name accumulator common map reduce sink sourcetransformer)
  set(proto ${CMAKE_CURRENT_SOURCE_DIR}/${name}.proto)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${proto})
  execute_process(COMMAND_ERROR_IS_FATAL ANY
    COMMAND ${PROTOC} -I${CMAKE_CURRENT_SOURCE_DIR} --cpp_out=${CMAKE_CURRENT_BINARY_DIR} ${proto})
  foreach(file ${name}.pb.h ${name}.pb.cc)
    # Only a file that differs is copied, so nothing is compiled again without need.
    configure_file(${CMAKE_CURRENT_BINARY_DIR}/${file} ${generated}/${file} COPYONLY)
  endforeach()
  list(APPEND sources ${generated}/${name}.pb.cc)
endforeach()

add_library(windrow_wire STATIC ${sources})
target_include_directories(windrow_wire SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/include)
target_link_libraries(windrow_wire PUBLIC PkgConfig::protobuf)
target_compile_options(windrow_wire PRIVATE -w)
set_target_properties(windrow_wire PROPERTIES
  CXX_VISIBILITY_PRESET hidden
  EXPORT_COMPILE_COMMANDS OFF  # keeps clang-tidy away
  POSITION_INDEPENDENT_CODE ON
  UNITY_BUILD ON
  UNITY_BUILD_BATCH_SIZE 0)
