windrow_layer(udf
  SOURCES
    endpoint.cpp
    grpc_module.cpp
    output_relay.cpp
    private_view.cpp
    process_group.cpp
    spawn.cpp
    user_functions.cpp
    user_program.cpp
  USES base storage
  PRIVATE simdjson::simdjson Threads::Threads)

add_subdirectory(grpc)
