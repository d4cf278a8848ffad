windrow_layer(connector
  SOURCES
    field_watch.cpp
    file_inputs.cpp
    input_file.cpp
    output_file.cpp
    readers.cpp
    typed_source.cpp
  USES format storage)
