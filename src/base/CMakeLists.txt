windrow_layer(base SOURCES arena.cpp text.cpp PUBLIC fmt::fmt)
