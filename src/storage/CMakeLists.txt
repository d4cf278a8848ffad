windrow_layer(storage SOURCES checkpoint_store.cpp descriptor.cpp file_system.cpp memory_budget.cpp USES base PRIVATE PkgConfig::xxhash)
