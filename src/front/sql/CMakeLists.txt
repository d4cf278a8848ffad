windrow_layer(sql COLD
  SOURCES
    expressions.cpp
    query_parser.cpp
    script_parser.cpp
    table_parser.cpp
  USES options)
