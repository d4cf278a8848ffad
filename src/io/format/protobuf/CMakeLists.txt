if(NOT WINDROW_PROGRAM)
  return()
endif()

pkg_check_modules(full_protobuf REQUIRED IMPORTED_TARGET protobuf)

windrow_layer(protobuf_records
  SOURCES
    assumed_files.cpp
    decoder.cpp
    proto_files.cpp
    schema.cpp
  USES arrays
  PRIVATE PkgConfig::full_protobuf)

windrow_module(protobuf COLD SOURCES module.cpp PRIVATE windrow_protobuf_records)
