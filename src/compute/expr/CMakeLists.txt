windrow_layer(expr
  SOURCES
    lexer.cpp parser.cpp parser_operands.cpp syntax.cpp token_cursor.cpp
    comparer.cpp compiler.cpp conversion.cpp evaluation.cpp function.cpp inference.cpp node.cpp
    program.cpp row_function.cpp seconds.cpp zone_argument.cpp
    functions/arithmetic.cpp functions/bucket.cpp functions/cast.cpp functions/choice.cpp functions/comparison.cpp
    functions/internal.cpp functions/json.cpp functions/list.cpp functions/logic.cpp functions/mask.cpp functions/math.cpp
    functions/pattern.cpp functions/random.cpp functions/text.cpp
    functions/time.cpp functions/time_text.cpp
  USES window
  PRIVATE Boost::headers PkgConfig::re2 simdjson::simdjson absl::time_zone)
