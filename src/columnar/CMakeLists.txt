windrow_layer(columnar
  SOURCES
    array_reader.cpp
    arrow_export.cpp
    arrow_rows.cpp
    block_table.cpp
    column_block.cpp
    data_type.cpp
    memory_input.cpp
    rare_cells.cpp
  USES arrow_rules connector)
target_include_directories(windrow_columnar PUBLIC ${PROJECT_SOURCE_DIR}/include)
