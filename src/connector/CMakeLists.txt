windrow_layer(connector
  SOURCES
    deferred_styles.cpp
    durable_file.cpp
    field_watch.cpp
    file_digest.cpp
    file_input.cpp
    file_mark.cpp
    followed_file.cpp
    followed_input.cpp
    input_file.cpp
    log_input.cpp
    output_file.cpp
    readers.cpp
    rolled_files.cpp
    rotated_files.cpp
    typed_inputs.cpp
    typed_source.cpp
  USES format storage
  PRIVATE PkgConfig::xxhash)
