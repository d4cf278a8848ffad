windrow_layer(http
  SOURCES
    address.cpp
    body_encoding.cpp
    connection.cpp
    event_queue.cpp
    http_input.cpp
    json_dialect.cpp
    message.cpp
    request_budget.cpp
    segment_file.cpp
    segment_store.cpp
    server.cpp
    tls.cpp
  APART # It holds Boost.Beast.
    conversation.cpp
  USES connector format storage
  PRIVATE Boost::headers OpenSSL::SSL PkgConfig::xxhash Threads::Threads)
