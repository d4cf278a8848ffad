// Reads the statements of a script.

#include "front/sql/query_parser.h"

namespace windrow::sql {
namespace {

class ScriptParser {
 public:
  ScriptParser(TokenCursor tokens, size_t max_expression_depth)
      : queries_(std::move(tokens), max_expression_depth, script_),
        tokens_(queries_.expressions().tokens()) {}

  Script parse() {
    while (!tokens_.sees(Token::Type::kEnd)) {
      if (tokens_.accept(";")) continue;
      statement();
      if (!tokens_.sees(Token::Type::kEnd)) tokens_.expect(";", "the next clause, or ';'");
    }
    if (!has_output_) tokens_.refuse("the script gives nothing; add a SELECT or an INSERT");
    return std::move(script_);
  }

 private:
  void statement() {
    // All INSERTs are one job anyway, so a statement set only brackets them.
    if (tokens_.accept_all({"begin", "statement", "set"}) || tokens_.accept("end")) return;
    if (tokens_.accept("set")) return setting();
    if (tokens_.accept("create")) return definition();
    if (tokens_.accept("explain")) {
      script_.is_explained = true;
      tokens_.accept_all({"plan", "for"});
    }
    tokens_.accept("execute");
    tokens_.accept_all({"statement", "set", "begin"});
    Output output;
    if (tokens_.accept("insert")) {
      tokens_.expect("into", "INTO");
      output.target = queries_.plain_table();
      output.target_columns = queries_.column_names();
    } else if (!queries_.sees_query() && !tokens_.sees("(")) {
      tokens_.refuse_expecting("SELECT, INSERT, CREATE TABLE, CREATE VIEW or EXPLAIN");
    }
    if (tokens_.sees("values")) tokens_.refuse("VALUES is not supported; put the rows in a file");
    output.query = queries_.query();
    script_.statements.emplace_back(std::move(output));
    has_output_ = true;
  }

  void definition() {
    tokens_.accept_all({"or", "replace"});
    tokens_.accept("temporary") || tokens_.accept("temp");
    const bool is_view = tokens_.accept("view");
    if (!is_view) tokens_.expect("table", "TABLE or VIEW");
    tokens_.accept_all({"if", "not", "exists"});
    // A table that is made from a query is never stored, so it is a view.
    if (is_view || tokens_.sees("as", 1)) {
      script_.statements.emplace_back(queries_.named_query());
    } else {
      script_.statements.emplace_back(parse_table_definition(queries_.expressions()));
    }
  }

  void setting() {
    const Place place = tokens_.next_place();
    std::string key = quoted_text("a setting's name in 'single quotes'");
    tokens_.expect("=", "'=' and a value");
    script_.settings.set({std::move(key), quoted_text("a value in 'single quotes'"), place});
  }

  std::string quoted_text(std::string_view what) {
    if (!tokens_.sees(Token::Type::kText)) tokens_.refuse_expecting(what);
    return tokens_.take().text;
  }

  Script script_;
  QueryParser queries_;
  TokenCursor& tokens_;
  bool has_output_ = false;
};

}  // namespace

Script parse_script(std::string_view text, const Phrase& origin, size_t max_expression_depth) {
  return ScriptParser(TokenCursor(text, origin, true), max_expression_depth).parse();
}

}  // namespace windrow::sql
