windrow_layer(aggregate SOURCES catalog.cpp collect.cpp state_store.cpp USES table)
