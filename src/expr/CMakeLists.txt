windrow_layer(expr
  SOURCES lexer.cpp parser.cpp parser_operands.cpp syntax.cpp token_cursor.cpp
  USES table)
