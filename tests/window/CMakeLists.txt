windrow_test(window
  SOURCES
    calendar_grid_test.cpp deadlines_test.cpp grid_test.cpp invariant_test.cpp key_test.cpp operator_harness.cpp
    saving_test.cpp state_bytes_test.cpp
  USES window storage)
