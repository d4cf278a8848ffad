windrow_test(window
  SOURCES calendar_grid_test.cpp grid_test.cpp
  USES window)
