windrow_layer(table
  SOURCES field.cpp number_text.cpp value.cpp value_text.cpp
  USES base time
  PRIVATE FastFloat::fast_float)
