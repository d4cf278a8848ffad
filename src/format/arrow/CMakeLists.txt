windrow_module(arrow
  SOURCES
    array_cells.cpp
    array_slice.cpp
    arrow_streams.cpp
    batch_builder.cpp
    cell_maker.cpp
    column_place.cpp
    column_profile.cpp
    ipc_reader.cpp
    module.cpp
    parquet_pages.cpp
    parquet_reader.cpp
    row_spool.cpp
    slice_board.cpp
    sliced_reader.cpp
    snappy.cpp
    snappy_pages.cpp
    spooled_writer.cpp
    temporary_file.cpp
  PRIVATE arrow_cpp)
install(FILES ${ARROW_BUNDLED_FILES} DESTINATION lib/windrow)
