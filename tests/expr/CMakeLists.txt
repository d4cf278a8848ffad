windrow_test(expr
  SOURCES
    conversion_test.cpp dialect_test.cpp function_test.cpp harness.cpp operator_test.cpp parser_test.cpp
    program_test.cpp
  USES expr)
target_compile_definitions(expr_test PRIVATE JAVA_MASKS="${CMAKE_CURRENT_SOURCE_DIR}/java_masks.tsv")
