windrow_test(format
  SOURCES csv_test.cpp harness.cpp json_test.cpp number_test.cpp output_test.cpp
  USES format
  PRIVATE hwy::hwy)
