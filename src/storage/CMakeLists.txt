windrow_layer(storage SOURCES checkpoint_store.cpp descriptor.cpp file_system.cpp USES base PRIVATE PkgConfig::xxhash)
