windrow_layer(numaflow SOURCES vertex_window.cpp USES window PRIVATE yaml-cpp)
