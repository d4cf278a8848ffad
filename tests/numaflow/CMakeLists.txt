windrow_test(manifest
  SOURCES manifest_test.cpp schema_test.cpp
  USES numaflow options)
target_compile_definitions(manifest_test PRIVATE
  KEPT_SCHEMA="${PROJECT_SOURCE_DIR}/schema/pipeline.schema.json"
  MADE_SCHEMA="${CMAKE_CURRENT_BINARY_DIR}/pipeline.schema.json")
