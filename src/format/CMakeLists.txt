windrow_layer(format
  SOURCES
    column_survey.cpp
    converter.cpp
    csv_header.cpp
    csv_reader.cpp
    csv_rows.cpp
    csv_scan.cpp
    csv_writer.cpp
    format.cpp
    json_layout.cpp
    json_reader.cpp
    json_record.cpp
    json_writer.cpp
    reader.cpp
    record_buffer.cpp
    table_writer.cpp
    writer.cpp
  USES table
  PRIVATE hwy::hwy simdjson::simdjson)
