windrow_test(aggregate
  SOURCES approximate_test.cpp function_test.cpp harness.cpp model_test.cpp
  USES aggregate)
