#include "compute/expr/lexer.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "base/utf8.h"
#include "table/number_text.h"

namespace windrow {
namespace {

// Longest first, so that `<=` is not read as `<`.
constexpr std::string_view kSymbols[] = {"==", "!=", "<>", "<=", ">=", "||", "::", "=>",
                                         ";",  "=",  "<",  ">",  "+",  "-",  "*",  "/",
                                         "%",  "(",  ")",  "[",  "]",  ",",  "."};

/// Detects the curly quotes that word processors put in place of straight ones.
bool starts_with_curly_quote(std::string_view text) {
  return text.starts_with("‘") || text.starts_with("’") || text.starts_with("“") ||
         text.starts_with("”");
}

bool starts_name(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '@' || c == '$' ||
         (c & 0x80) != 0;
}

bool continues_name(char c) { return starts_name(c) || is_digit(c); }

std::string_view cure_for_stray(char c) {
  switch (c) {
    case '&': return "write 'and'";
    case '|': return "write 'or', or || to join text";
    case '!': return "write 'not', or != to compare";
    case '^': return "write pow(x, y)";
    case '~': return "write regexp_matches(text, pattern)";
    case '?': return "write if(condition, a, b)";
    default: return "put text in 'single quotes' and a column's name in \"double quotes\"";
  }
}

class Lexer {
 public:
  explicit Lexer(const Place& whole) : whole_(whole), source_(*whole.source) {}

  Token next() {
    do {
      at_ = begin_ = std::min(source_.find_first_not_of(" \t\r\n\f", at_), source_.size());
    } while (whole_.is_in_script && skip_comment());
    if (at_ == source_.size()) return token(Token::Type::kEnd);
    const char first = peek();
    if (first == '\'') return quoted(Token::Type::kText);
    if (first == '"' || first == '`') return quoted(Token::Type::kQuotedName);
    if (is_digit(first) || (first == '.' && is_digit(peek(1)))) return number();
    if (starts_with_curly_quote(source_.substr(at_))) {
      refuse("this is a curly quote; use straight ones, as in 'text' and \"Column Name\"");
    }
    if (starts_name(first)) {
      const auto is_space = [&] {
        return whole_.is_in_script && source_.substr(at_).starts_with("\u00A0");
      };
      while (continues_name(peek()) && !is_space()) ++at_;
      return token(Token::Type::kWord);
    }
    for (const std::string_view symbol : kSymbols) {
      if (!source_.substr(at_).starts_with(symbol)) continue;
      at_ += symbol.size();
      return token(Token::Type::kSymbol);
    }
    refuse(fmt::format("{} has no meaning here; {}", quote(source_.substr(at_, 1)),
                       cure_for_stray(first)));
  }

 private:
  char peek(size_t ahead = 0) const {
    return at_ + ahead < source_.size() ? source_[at_ + ahead] : '\0';
  }
  void skip_while(bool (*belongs)(char)) {
    while (belongs(peek())) ++at_;
  }
  std::string_view taken() const { return source_.substr(begin_, at_ - begin_); }
  Token token(Token::Type type) const { return {type, std::string(taken()), begin_, at_}; }

  [[noreturn]] void refuse(std::string_view message) const {
    whole_.part(begin_, at_).refuse(message);
  }

  /// Editors put a byte order mark at the start of a file, and no-break spaces into pasted text.
  bool skip_comment() {
    const std::string_view rest = source_.substr(at_);
    if (rest.starts_with("--")) {
      at_ += std::min(rest.find_first_of("\r\n"), rest.size());
    } else if (rest.starts_with("/*")) {
      if (rest.find("*/", 2) == std::string_view::npos)
        refuse("this comment is never closed; add */");
      at_ += rest.find("*/", 2) + 2;
    } else if (rest.starts_with("\uFEFF") || rest.starts_with("\u00A0")) {
      at_ += first_character(rest).bytes.size();
    }
    return at_ != begin_;
  }

  Token quoted(Token::Type type) {
    const char mark = source_[at_++];
    std::string text;
    while (true) {
      if (at_ == source_.size()) {
        refuse(fmt::format("this quote is never closed; add a {0}, and write {0}{0} for one inside",
                           mark));
      }
      const char c = source_[at_++];
      if (c == mark) {
        if (peek() != mark) return {type, std::move(text), begin_, at_};
        ++at_;
      }
      text += c;
    }
  }

  Token number() {
    skip_while([](char c) { return is_digit(c) || c == '.'; });
    if ((peek() == 'e' || peek() == 'E') && (peek(1) == '+' || peek(1) == '-')) at_ += 2;
    skip_while(continues_name);
    if (!parse_number(taken())) {
      refuse(fmt::format(
          "{} is not a number; write a name in \"double quotes\", text in 'single quotes', or a "
          "duration as interval '5m'",
          quote(taken())));
    }
    return token(Token::Type::kNumber);
  }

  const Place& whole_;
  std::string_view source_;
  size_t begin_ = 0;  ///< The start of the current token.
  size_t at_ = 0;
};

}  // namespace

std::vector<Token> tokenize(const Place& whole) {
  Lexer lexer(whole);
  std::vector<Token> tokens;
  do {
    tokens.push_back(lexer.next());
  } while (tokens.back().type != Token::Type::kEnd);
  return tokens;
}

}  // namespace windrow
