#include "sql/parser/lexer.h"

#include <array>

#include "base/cancellation.h"
#include "sql/diagnostics.h"
#include "types/keywords.h"
#include "types/text_cursor.h"

namespace sluice::sql {
namespace {

bool starts_word(char c) {
  return (c >= 'a' && c <= 'z') || c == '_' || static_cast<u8>(c) >= 0x80;
}
bool continues_word(char c) { return starts_word(c) || is_digit(c) || c == '$'; }

class Lexer {
 public:
  explicit Lexer(std::string_view text) : text_(text) {}

  Token next() {
    skip_blanks();
    const size_t start = at_;
    TokenKind kind = scan();
    const std::string_view text = text_.substr(start, at_ - start);
    if (kind == TokenKind::Word && classify_word(text) == Keyword::Reserved) {
      kind = TokenKind::Reserved;
    }
    return {kind, start, text};
  }

 private:
  [[nodiscard]] char peek(size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }
  [[nodiscard]] bool at(std::string_view start) const {
    return text_.substr(at_).starts_with(start);
  }

  void skip_blanks() {
    while (true) {
      if (is_space(peek())) {
        ++at_;
      } else if (at("--")) {
        at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
      } else if (at("/*")) {
        skip_block_comment();
      } else if (at(kNoBreakSpace)) {
        at_ += kNoBreakSpace.size();
      } else {
        return;
      }
    }
  }

  // Block comments nest.
  void skip_block_comment() {
    const size_t start = at_;
    size_t depth = 0;
    do {
      if (at_ >= text_.size()) fail_at(ErrorKind::Syntax, start, "this comment never ends");
      const bool opens = at("/*");
      const bool closes = at("*/");
      if (opens) ++depth;
      if (closes) --depth;
      at_ += opens || closes ? 2 : 1;
    } while (depth > 0);
  }

  TokenKind scan() {
    if (at_ == text_.size()) return TokenKind::End;
    const char first = peek();
    if (first == 'e' && peek(1) == '\'') return scan_escaped();
    if (peek(1) == '\'' && (first == 'x' || first == 'b' || first == 'n')) {
      refuse_at(at_, "a string with a prefix letter");
    }
    if (starts_word(first)) {
      skip_word();
      return TokenKind::Word;
    }
    if (is_digit(first) || (first == '.' && is_digit(peek(1)))) return scan_number();
    if (first == '\'' || first == '"') return scan_quoted(first);
    if (first == '?' || first == '$') return scan_parameter();
    return scan_symbol();
  }

  void skip_word() {
    while (continues_word(peek()) && !at(kNoBreakSpace)) ++at_;
  }

  void skip_digits() {
    while (is_digit(peek())) at_ += peek(1) == '_' && is_digit(peek(2)) ? 2 : 1;
  }

  TokenKind scan_number() {
    skip_digits();
    if (peek() == '.') {
      ++at_;
      skip_digits();
    }
    const size_t marker = peek(1) == '+' || peek(1) == '-' ? 2 : 1;
    if (peek() == 'e' && is_digit(peek(marker))) {
      at_ += marker;
      skip_digits();
    }
    return TokenKind::Number;
  }

  // A doubled quote stands for one.
  TokenKind scan_quoted(char quote) {
    const size_t start = at_;
    do {
      at_ = text_.find(quote, at_ + 1);
      if (at_ == std::string_view::npos) {
        fail_at(ErrorKind::Syntax, start, "this quote is never closed");
      }
      ++at_;
    } while (peek() == quote);
    if (quote == '\'') return TokenKind::String;
    if (at_ - start == 2) fail_at(ErrorKind::Syntax, start, "a quoted name cannot be empty");
    return TokenKind::QuotedName;
  }

  // In e'...', a backslash escapes.
  TokenKind scan_escaped() {
    const size_t start = at_;
    for (at_ += 2; peek() != '\'' || peek(1) == '\'';
         at_ += peek() == '\\' || peek() == '\'' ? 2 : 1) {
      if (at_ >= text_.size()) fail_at(ErrorKind::Syntax, start, "this quote is never closed");
      if (peek() == '\\' && (is_digit(peek(1)) || peek(1) == 'x' || peek(1) == 'u'))
        refuse_at(at_, "an escape by a character's number, which chr can write,");
    }
    ++at_;
    return TokenKind::String;
  }

  // From $tag$ to the same again. The tag may be empty.
  TokenKind scan_dollar_quoted(size_t start, size_t tag_end) {
    const std::string_view tag = text_.substr(start, tag_end + 1 - start);
    const size_t end = text_.find(tag, tag_end + 1);
    if (end == std::string_view::npos)
      fail_at(ErrorKind::Syntax, start, "this quote is never closed");
    at_ = end + tag.size();
    return TokenKind::String;
  }

  TokenKind scan_parameter() {
    const size_t start = at_++;
    if (text_[start] == '?' || is_digit(peek())) {
      while (is_digit(peek())) ++at_;
      return TokenKind::Parameter;
    }
    skip_word();
    if (const size_t end = text_.substr(0, at_).find('$', start + 1); end != std::string_view::npos)
      return scan_dollar_quoted(start, end);
    if (at_ == start + 1) fail_at(ErrorKind::Syntax, start, "expected a number or a name after $");
    return TokenKind::Parameter;
  }

  TokenKind scan_symbol() {
    static constexpr std::array<std::string_view, 27> kLongestFirst = {
        "!~~*", "!~~", "~~~", "~~*", "~~", "<->", "<=>", "->>", "::", ":=", "=>", "<=", ">=", "<>",
        "!=",   "==",  "//",  "**",  "||", "<<",  ">>",  "->",  "^@", "<@", "!~", "@>", "&&"};
    const auto symbol = std::ranges::find_if(kLongestFirst, [&](auto each) { return at(each); });
    at_ += symbol == kLongestFirst.end() ? 1 : symbol->size();
    return TokenKind::Symbol;
  }

  static constexpr std::string_view kNoBreakSpace = "\xc2\xa0";  // Comes with text from web pages.

  std::string_view text_;
  size_t at_ = 0;
};

std::string unescape(std::string_view escaped) {
  constexpr std::string_view kLetters = "bfnrt";
  std::string text;
  for (size_t i = 0; i < escaped.size(); ++i) {
    const bool is_escape = escaped[i] == '\\';
    if (is_escape || escaped[i] == '\'') ++i;
    const size_t letter = is_escape ? kLetters.find(escaped[i]) : std::string_view::npos;
    text += letter == std::string_view::npos ? escaped[i] : "\b\f\n\r\t"[letter];
  }
  return text;
}

}  // namespace

CountedVector<Token> tokenize(std::string_view folded) {
  constexpr size_t kTypicalTokens = 64;
  CountedVector<Token> tokens;
  tokens.reserve(kTypicalTokens);
  Lexer lexer(folded);
  const Cancellation cancellation;
  do {
    cancellation.check();
    tokens.push_back(lexer.next());
  } while (tokens.back().kind != TokenKind::End);
  return tokens;
}

std::string unquote(std::string_view quoted) {
  if (quoted[0] == '$') {
    const size_t tag = quoted.find('$', 1) + 1;
    return std::string(quoted.substr(tag, quoted.size() - (2 * tag)));
  }
  if (to_lower(quoted[0]) == 'e') return unescape(quoted.substr(2, quoted.size() - 3));
  std::string text;
  for (size_t i = 1; i + 1 < quoted.size(); i += quoted[i] == quoted[0] ? 2 : 1) text += quoted[i];
  return text;
}

}  // namespace sluice::sql
