windrow_layer(postgres
  SOURCES address.cpp connection.cpp sink.cpp target_table.cpp tls_defaults.cpp
  HOT copy_rows.cpp
  USES remote)
target_include_directories(windrow_postgres SYSTEM PRIVATE ${pq_INCLUDE_DIRS})

windrow_module(pq COLD SOURCES libpq_module.cpp PRIVATE PkgConfig::pq)
add_dependencies(windrow_postgres windrow_pq)
