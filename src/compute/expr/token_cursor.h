#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "compute/expr/lexer.h"

namespace windrow {

/// The parser's position among an expression's tokens. A `spelling` is a symbol, or a keyword in
/// lower case.
class TokenCursor {
 public:
  TokenCursor(std::string_view text, const Phrase& option, bool is_script = false);

  const Token& peek(size_t ahead = 0) const {
    return tokens_[std::min(at_ + ahead, tokens_.size() - 1)];
  }
  const Token& take() { return tokens_[at_++]; }

  bool sees(Token::Type type, size_t ahead = 0) const { return peek(ahead).type == type; }
  bool sees(std::string_view spelling, size_t ahead = 0) const;
  bool sees_name() const { return sees(Token::Type::kWord) || sees(Token::Type::kQuotedName); }
  bool sees_operand(size_t ahead) const;
  /// True if the word `when` comes anywhere later.
  bool has_when_ahead() const { return at_ < last_when_; }

  /// Takes the next token if it is `spelling`.
  bool accept(std::string_view spelling);
  /// Takes the next token if it is `spelling`, or else throws an error that `wanted` was expected.
  void expect(std::string_view spelling, std::string_view wanted);

  /// Takes the next tokens if they are these words, in this order.
  bool accept_all(std::initializer_list<std::string_view> spellings);

  /// The place of the next token.
  Place next_place() const { return whole_.part(peek().begin, peek().end); }
  /// From `begin` to the end of the last token taken.
  Place place_from(size_t begin) const;

  // Both throw a UsageError that points at the next token.
  [[noreturn]] void refuse(const Phrase& message) const;
  [[noreturn]] void refuse_expecting(std::string_view wanted) const;

 private:
  Place whole_;
  std::vector<Token> tokens_;
  size_t at_ = 0;
  size_t last_when_ = 0;
};

}  // namespace windrow
