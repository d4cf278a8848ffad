# SQL derives the schemas of its tables without the module.
windrow_layer(avro_text COLD SOURCES schema_text.cpp USES table)

if(NOT WINDROW_AVRO)
  return()
endif()

find_package(BZip2 REQUIRED)
find_package(LibLZMA REQUIRED)
find_package(Snappy REQUIRED)

windrow_layer(avro_records
  SOURCES
    codecs.cpp
    defaults.cpp
    file_reader.cpp
    file_writer.cpp
    logical_type.cpp
    resolution.cpp
    schema.cpp
  HOT
    decoder.cpp
    encoder.cpp
    value_reader.cpp
  USES arrays avro_text
  PRIVATE BZip2::BZip2 LibLZMA::LibLZMA PkgConfig::xxhash PkgConfig::zstd simdjson::simdjson
    Snappy::snappy ZLIB::ZLIB)

windrow_module(avro COLD SOURCES module.cpp PRIVATE windrow_avro_records)
