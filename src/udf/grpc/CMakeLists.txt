windrow_module(grpc
  SOURCES
    module.cpp
  PRIVATE windrow_wire ${GRPC_LIBRARY})
