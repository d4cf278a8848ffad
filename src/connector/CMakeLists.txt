windrow_layer(connector
  SOURCES
    format_1_layout.cpp
    open_columns.cpp
    durable_file.cpp
    field_watch.cpp
    file_digest.cpp
    file_input.cpp
    file_mark.cpp
    file_patterns.cpp
    file_status.cpp
    folder_index.cpp
    followed_file.cpp
    followed_files.cpp
    followed_input.cpp
    followed_log.cpp
    found_file.cpp
    input_file.cpp
    log_input.cpp
    log_registry.cpp
    output_file.cpp
    readers.cpp
    rolled_files.cpp
    rotated_files.cpp
    typed_inputs.cpp
    typed_source.cpp
  USES format storage
  PRIVATE PkgConfig::xxhash)
