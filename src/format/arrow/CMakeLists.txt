# Loaded at run time by format/arrow_module.cpp, from ../lib/windrow as seen from the program.
add_library(windrow_arrow MODULE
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
  temporary_file.cpp)
target_link_libraries(windrow_arrow PRIVATE windrow_table arrow_cpp)
set_target_properties(windrow_arrow PROPERTIES
  CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/windrow
  INSTALL_RPATH $ORIGIN)

# The module holds its own copy of these layers, so it needs nothing from the program.
foreach(layer windrow_base windrow_time windrow_table)
  set_target_properties(${layer} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${layer} PRIVATE -fno-semantic-interposition)
endforeach()

install(TARGETS windrow_arrow LIBRARY DESTINATION lib/windrow)
install(FILES ${ARROW_BUNDLED_FILES} DESTINATION lib/windrow)
