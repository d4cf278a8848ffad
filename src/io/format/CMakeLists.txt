windrow_layer(format
  SOURCES
    arrow_module.cpp
    declared_type.cpp
    text_shapes.cpp
    time_columns.cpp
    type_inferrer.cpp
    compress.cpp
    csv_header.cpp
    csv_non_rows.cpp
    csv_quotes.cpp
    csv_reader.cpp
    csv_sample.cpp
    date_columns.cpp
    decompress.cpp
    encoding.cpp
    format.cpp
    formula_guard.cpp
    json_reader.cpp
    json_values.cpp
    json_writer.cpp
    lines.cpp
    log_recognition.cpp
    number_style.cpp
    plain_log.cpp
    reader.cpp
    record_buffer.cpp
    table_writer.cpp
  HOT
    access_log.cpp
    converter.cpp
    csv_layout.cpp
    csv_rows.cpp
    csv_writer.cpp
    json_layout.cpp
    json_lines.cpp
    json_record.cpp
    log_reader.cpp
    logfmt.cpp
    w3c_log.cpp
  APART # Highway includes this file again and again.
    csv_scan.cpp
  USES table
  PRIVATE hwy::hwy PkgConfig::isal PkgConfig::re2 simdjson::simdjson ZLIB::ZLIB PkgConfig::zstd)

add_subdirectory(arrow)
