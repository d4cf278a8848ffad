windrow_layer(sql COLD
  SOURCES
    binder.cpp
    bound_table.cpp
    catalog.cpp
    column_values.cpp
    connectors.cpp
    explain.cpp
    expressions.cpp
    from_clause.cpp
    grouping.cpp
    joins.cpp
    optimizer.cpp
    ordering.cpp
    plan_builder.cpp
    query_parser.cpp
    record_formats.cpp
    remote_connectors.cpp
    script_parser.cpp
    script_settings.cpp
    select.cpp
    sql.cpp
    table_definition.cpp
    table_options.cpp
    table_parser.cpp
    tables.cpp
    time_attributes.cpp
    windows.cpp
  USES avro_text connector options
  PRIVATE PkgConfig::xxhash)
