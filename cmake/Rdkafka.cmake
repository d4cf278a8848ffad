# Makes the targets rdkafka_headers and rdkafka_library. An installed librdkafka is preferred to the
# one that scripts/fetch-librdkafka provides, whose files (RDKAFKA_BUNDLED_FILES) must be installed
# with ours. That one has no headers, so those of the system's older librdkafka serve for it.
set(WINDROW_RDKAFKA_FOLDER ${PROJECT_SOURCE_DIR}/build/librdkafka CACHE PATH
  "Where scripts/fetch-librdkafka put librdkafka")
pkg_check_modules(rdkafka REQUIRED IMPORTED_TARGET rdkafka>=2.0)
add_library(rdkafka_headers INTERFACE)
add_library(rdkafka_library INTERFACE)
target_include_directories(rdkafka_headers SYSTEM INTERFACE ${rdkafka_INCLUDE_DIRS})

if(rdkafka_VERSION VERSION_GREATER_EQUAL 2.6.1)
  target_link_libraries(rdkafka_library INTERFACE PkgConfig::rdkafka)
  return()
endif()

file(GLOB rdkafka_fetched CONFIGURE_DEPENDS ${WINDROW_RDKAFKA_FOLDER}/librdkafka*.so*)
if(NOT rdkafka_fetched)
  message(FATAL_ERROR "librdkafka 2.6.1 or later was not found. Run scripts/fetch-librdkafka, or "
    "install it, and configure again.")
endif()
target_link_libraries(rdkafka_library INTERFACE ${rdkafka_fetched})
file(GLOB RDKAFKA_BUNDLED_FILES ${WINDROW_RDKAFKA_FOLDER}/librdkafka*)
