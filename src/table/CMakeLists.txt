windrow_layer(table
  SOURCES field.cpp number_text.cpp value.cpp
  USES base
  PRIVATE FastFloat::fast_float)
