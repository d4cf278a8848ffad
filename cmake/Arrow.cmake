# Makes the target arrow_cpp: Arrow C++ with Parquet. An installed one is preferred to the one that
# scripts/fetch-arrow provides, whose files (ARROW_BUNDLED_FILES) must be installed with ours.
set(WINDROW_ARROW_FOLDER ${PROJECT_SOURCE_DIR}/build/arrow CACHE PATH
  "Where scripts/fetch-arrow put Arrow C++")
add_library(arrow_cpp INTERFACE)

find_package(Parquet QUIET)
if(TARGET Parquet::parquet_shared AND Parquet_VERSION VERSION_GREATER_EQUAL 25)
  target_link_libraries(arrow_cpp INTERFACE Parquet::parquet_shared Arrow::arrow_shared)
  return()
endif()

file(GLOB arrow_libraries CONFIGURE_DEPENDS ${WINDROW_ARROW_FOLDER}/lib/*)
if(NOT arrow_libraries)
  message(FATAL_ERROR "Arrow C++ 25 or later was not found. Run scripts/fetch-arrow, or install "
    "Arrow with Parquet, and configure again.")
endif()
target_include_directories(arrow_cpp SYSTEM INTERFACE ${WINDROW_ARROW_FOLDER}/include)
target_link_libraries(arrow_cpp INTERFACE ${arrow_libraries})
file(GLOB ARROW_BUNDLED_FILES ${WINDROW_ARROW_FOLDER}/lib/* ${WINDROW_ARROW_FOLDER}/*.txt)
