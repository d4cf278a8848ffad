windrow_layer(storage SOURCES descriptor.cpp file_system.cpp USES base PRIVATE PkgConfig::xxhash)
