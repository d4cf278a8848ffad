windrow_layer(table
  SOURCES field.cpp json_path.cpp number_mask.cpp number_text.cpp value.cpp value_text.cpp
  USES base time
  PRIVATE FastFloat::fast_float)
