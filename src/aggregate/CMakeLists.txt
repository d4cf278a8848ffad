windrow_layer(aggregate
  SOURCES
    catalog.cpp
    collect.cpp
    max_gap.cpp
    sorted_list.cpp
    state_store.cpp
  USES table
  PRIVATE Boost::headers PkgConfig::xxhash)
