windrow_test(api
  SOURCES arrow_test.cpp c_test.cpp engine_test.cpp harness.cpp host_test.cpp job_test.cpp
    own_aggregate_test.cpp sql_test.cpp ../arrow/helpers.cpp
  USES api
  PRIVATE arrow_cpp)
add_dependencies(api_test windrow_arrow windrow_job_file_module)
target_compile_definitions(api_test PRIVATE EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
