windrow_layer(window
  SOURCES calendar_grid.cpp exact_grid.cpp grid.cpp grid_lines.cpp
  USES base time)
