windrow_test(expr SOURCES parser_test.cpp USES expr)
