windrow_layer(base SOURCES arena.cpp saved.cpp text.cpp PUBLIC fmt::fmt)
