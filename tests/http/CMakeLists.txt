windrow_test(http SOURCES address_test.cpp dialect_test.cpp queue_test.cpp USES http)
target_compile_definitions(http_test PRIVATE STORED_LOGS="${CMAKE_CURRENT_SOURCE_DIR}/stored")
