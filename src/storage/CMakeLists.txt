windrow_layer(storage
  SOURCES checkpoint_store.cpp descriptor.cpp file_system.cpp memory_budget.cpp run_file.cpp run_store.cpp
  USES base
  PRIVATE PkgConfig::xxhash Threads::Threads)
