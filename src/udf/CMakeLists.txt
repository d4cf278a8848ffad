windrow_layer(udf
  SOURCES
    grpc_module.cpp
  USES base)

add_subdirectory(grpc)
