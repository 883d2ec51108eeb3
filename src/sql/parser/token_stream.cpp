#include "sql/parser/token_stream.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <span>

#include "base/cancellation.h"
#include "base/word_list.h"
#include "sql/diagnostics.h"
#include "sql/limits.h"
#include "sql/parser/parser.h"
#include "storage/catalog.h"
#include "types/text_cursor.h"

namespace sluice::sql {
namespace {

struct Refusal {
  WordList tokens;
  std::string_view feature;  // Empty when the token names itself.
};

// Tokens that the grammar stops at because they start something valid that Sluice lacks.
constexpr std::array kRefusals = {
    Refusal{{"join inner left right full cross natural asof positional semi anti"},
            "JOIN in this place"},
    Refusal{{"tablesample using"}, "sampling in this place"},
    Refusal{{"at"}, "AT in this place"},
    Refusal{{"insert"}, "WITH before INSERT, and not before its query,"},
    Refusal{{"into"}, "SELECT INTO"},
    Refusal{{"for"}, "FOR UPDATE"},
    Refusal{{"summarize"}, "SUMMARIZE as a subquery"},
    Refusal{{"show"}, "SHOW as a subquery"},
    Refusal{{"#"}, "a column's position (#)"},
    Refusal{{":= =>"}, "a named argument in this place"},
    Refusal{{"lambda"}, "a lambda in this place"},
    Refusal{{"collate overlaps symmetric"}},
};

constexpr WordList kOtherOperators{"! @"};

// The tree is a great many small blocks, so it is charged for beforehand, by what each token may
// become. Lists grow by doubling.
u64 syntax_tree_bytes(std::string_view text, std::span<const Token> tokens) {
  constexpr u64 kNodeBytes = 2 * sizeof(syntax::Item);
  constexpr u64 kQueryBytes = sizeof(syntax::Select) + (2 * sizeof(syntax::Statement));
  constexpr u64 kCopiesOfText = 4;
  u64 bytes = kCopiesOfText * text.size();
  for (const Token& token : tokens) {
    if (token.text == "select" || token.text == "from" || token.text == ";") {
      bytes += kQueryBytes;
    } else if (token.text != "," && token.text != "(" && token.text != ")") {
      bytes += kNodeBytes;
    }
  }
  return bytes;
}

}  // namespace

std::string upper_case(std::string_view word) {
  std::string upper(word);
  for (char& c : upper) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  return upper;
}

TokenStream::TokenStream(std::string_view text)
    : text_(text),
      folded_(fold_name(text)),
      tokens_(tokenize(folded_)),
      tree_charge_(syntax_tree_bytes(text, tokens_)) {}

bool TokenStream::at_query(size_t ahead) const {
  return at("select", ahead) || at("from", ahead) || at("with", ahead) || at("table", ahead) ||
         at_pivot(*this, ahead) || (at("values", ahead) && at("(", ahead + 1));
}

bool TokenStream::at_subquery() const {
  constexpr WordList kAfterQuery{") union except intersect order limit offset fetch"};
  size_t open = 0;
  while (at("(", open)) ++open;
  if (open == 0 || !at_query(open)) return false;
  // What follows each of the inner parentheses must go on with a query.
  size_t depth = open;
  for (size_t ahead = open; open > 1 && peek(ahead).kind != TokenKind::End; ++ahead) {
    if (at("(", ahead)) ++depth;
    if (!at(")", ahead)) continue;
    if (--depth >= open) continue;
    if (!kAfterQuery.contains(peek(ahead + 1).text)) return false;
    open = depth;
  }
  return true;
}

bool TokenStream::accept_all(std::initializer_list<std::string_view> words) {
  size_t ahead = 0;
  for (const std::string_view word : words) {
    if (!at(word, ahead++)) return false;
  }
  next_ += ahead;
  return true;
}

void TokenStream::expect(std::string_view text) {
  if (!accept(text)) fail(text.size() == 1 ? '"' + std::string(text) + '"' : upper_case(text));
}

syntax::Name TokenStream::take_text() {
  const Token& token = take();
  const bool quoted = token.kind == TokenKind::String || token.kind == TokenKind::QuotedName;
  return {quoted ? unquote(as_typed(token)) : std::string(as_typed(token)), token.offset};
}

syntax::Name TokenStream::expect_name(std::string_view what) {
  if (!at_name()) fail(what);
  return take_text();
}

syntax::Name TokenStream::expect_label(std::string_view what) {
  const bool is_label = peek().kind == TokenKind::Reserved || peek().kind == TokenKind::String;
  return is_label ? take_text() : expect_name(what);
}

syntax::Name TokenStream::take_parameter() {
  syntax::Name name = take_text();
  name.text.erase(0, 1);
  if (name.text.empty() || is_digit(name.text[0])) {
    size_t number = name.text.empty() ? last_number_ + 1 : 0;
    std::from_chars(name.text.data(), name.text.data() + name.text.size(), number);
    if (number == 0) fail_at(ErrorKind::Syntax, name.offset, "parameters are numbered from 1");
    last_number_ = std::max(last_number_, number);
    name.text = std::to_string(number);
  }
  parameters_.push_back(name);
  return name;
}

void TokenStream::fail(std::string_view expected) const {
  const Token& token = peek();
  if (token.kind == TokenKind::End) {
    fail_at(ErrorKind::Syntax, token.offset, "expected {}, but the text ends", expected);
  }
  if (kOtherOperators.contains(token.text)) refuse("the operator " + std::string(token.text));
  for (const auto& [tokens, feature] : kRefusals) {
    if (tokens.contains(token.text)) {
      refuse(feature.empty() ? upper_case(token.text) : std::string(feature));
    }
  }
  constexpr size_t kLongestShown = 40;
  const bool show = token.text.size() <= kLongestShown;
  fail_at(ErrorKind::Syntax, token.offset, "expected {}, but found {}", expected,
          show ? '"' + std::string(as_typed(token)) + '"' : "something else");
}

void TokenStream::refuse(std::string_view feature) const { refuse_at(offset(), feature); }

TokenStream::Nesting::Nesting(TokenStream& tokens) : depth_(tokens.depth_) {
  Cancellation().check();
  if (depth_ == kMostNesting) refuse_nesting(tokens.offset());
  ++depth_;
}

}  // namespace sluice::sql
