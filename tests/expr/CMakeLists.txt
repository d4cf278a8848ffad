windrow_test(expr
  SOURCES function_test.cpp harness.cpp operator_test.cpp parser_test.cpp program_test.cpp
  USES expr)
