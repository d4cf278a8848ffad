windrow_layer(base SOURCES arena.cpp module.cpp saved.cpp text.cpp
  PUBLIC fmt::fmt
  PRIVATE ${CMAKE_DL_LIBS})
