# How Arrow's types and ours correspond. It needs no Arrow library.
windrow_layer(arrow_rules SOURCES column_profile.cpp
  USES table)
if(NOT WINDROW_PARQUET)
  return()
endif()

windrow_module(arrow
  SOURCES
    array_slice.cpp
    arrow_streams.cpp
    batch_builder.cpp
    ipc_reader.cpp
    module.cpp
    parquet_reader.cpp
    row_spool.cpp
    slice_board.cpp
    sliced_reader.cpp
    snappy_pages.cpp
    spooled_writer.cpp
    temporary_file.cpp
  HOT
    parquet_pages.cpp
    snappy.cpp
  PRIVATE arrow_cpp windrow_arrays windrow_arrow_rules)
install(FILES ${ARROW_BUNDLED_FILES} DESTINATION lib/windrow)
