windrow_layer(format
  SOURCES
    arrow_module.cpp
    column_survey.cpp
    compress.cpp
    converter.cpp
    csv_header.cpp
    csv_reader.cpp
    csv_rows.cpp
    csv_sample.cpp
    csv_scan.cpp
    csv_writer.cpp
    decompress.cpp
    encoding.cpp
    format.cpp
    json_layout.cpp
    json_lines.cpp
    json_reader.cpp
    json_record.cpp
    json_values.cpp
    json_writer.cpp
    lines.cpp
    number_style.cpp
    reader.cpp
    record_buffer.cpp
    table_writer.cpp
    writer.cpp
  USES table
  PRIVATE hwy::hwy simdjson::simdjson ZLIB::ZLIB PkgConfig::zstd)
# Highway includes this file again and again.
set_source_files_properties(csv_scan.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_subdirectory(arrow)
