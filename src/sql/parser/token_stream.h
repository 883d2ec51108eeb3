#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "base/memory_budget.h"
#include "sql/parser/lexer.h"
#include "sql/parser/syntax.h"

namespace sluice::sql {

// The parser's place in the text. Keywords and symbols are given in lower case.
class TokenStream {
 public:
  explicit TokenStream(std::string_view text);
  TokenStream(const TokenStream&) = delete;
  TokenStream& operator=(const TokenStream&) = delete;
  ~TokenStream() = default;

  [[nodiscard]] const Token& peek(size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }
  [[nodiscard]] size_t offset() const { return peek().offset; }
  [[nodiscard]] bool at(std::string_view text, size_t ahead = 0) const {
    return peek(ahead).text == text;
  }
  [[nodiscard]] bool at_name(size_t ahead = 0) const {
    return peek(ahead).kind == TokenKind::Word || peek(ahead).kind == TokenKind::QuotedName;
  }
  // As typed, from this offset up to the next token.
  [[nodiscard]] std::string_view text_since(size_t start) const {
    return text_.substr(start, offset() - start);
  }
  // Whether a query starts here.
  [[nodiscard]] bool at_query(size_t ahead = 0) const;
  // Whether parentheses start here that hold a query, and not an expression that starts with one.
  [[nodiscard]] bool at_subquery() const;

  const Token& take() { return tokens_[next_ + 1 < tokens_.size() ? next_++ : next_]; }
  bool accept(std::string_view text) {
    const bool found = at(text);
    if (found) take();
    return found;
  }
  // All of the words in turn, or none.
  bool accept_all(std::initializer_list<std::string_view> words);
  void expect(std::string_view text);

  // A name or a string as typed, without its quotes.
  syntax::Name take_text();
  syntax::Name expect_name(std::string_view what);
  // After AS or a dot, a reserved word is a name too.
  syntax::Name expect_label(std::string_view what);
  // The name of a parameter. Each bare `?` gets the next number.
  syntax::Name take_parameter();
  [[nodiscard]] const std::vector<syntax::Name>& parameters() const { return parameters_; }

  // Stands for the syntax tree against the memory limit. Whoever keeps the tree takes it.
  [[nodiscard]] MemoryCharge take_tree_charge() { return std::move(tree_charge_); }

  // The height of the tallest expression so far, which a subquery around it adds to its own.
  [[nodiscard]] u16& tallest() { return tallest_; }

  // Both throw at the next token. `fail` refuses it by name if it starts SQL that Sluice lacks.
  [[noreturn]] void fail(std::string_view expected) const;
  [[noreturn]] void refuse(std::string_view feature) const;

  // Held by each recursive step of the parser, to bound the stack.
  class Nesting {
   public:
    explicit Nesting(TokenStream& tokens);
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --depth_; }

   private:
    unsigned& depth_;
  };

 private:
  [[nodiscard]] std::string_view as_typed(const Token& token) const {
    return text_.substr(token.offset, token.text.size());
  }

  std::string_view text_;
  std::string folded_;
  CountedVector<Token> tokens_;
  MemoryCharge tree_charge_;
  size_t next_ = 0;
  unsigned depth_ = 0;
  u16 tallest_ = 0;
  size_t last_number_ = 0;
  std::vector<syntax::Name> parameters_;
};

[[nodiscard]] std::string upper_case(std::string_view word);

}  // namespace sluice::sql
