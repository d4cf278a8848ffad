windrow_layer(sql COLD
  SOURCES
    connectors.cpp
    expressions.cpp
    query_parser.cpp
    script_parser.cpp
    table_definition.cpp
    table_options.cpp
    table_parser.cpp
  USES options)
