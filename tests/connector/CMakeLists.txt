windrow_test(connector SOURCES files_test.cpp USES connector)
