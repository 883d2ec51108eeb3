#include "io/json/scanner.h"

#include <fmt/format.h>

#include <charconv>

#include "base/error.h"
#include "base/word_list.h"
#include "io/textual/byte_masks.h"
#include "text/utf8.h"
#include "types/text_cursor.h"
#include "types/type.h"

namespace sluice::io::json {
namespace {

using textual::SixteenBytes;

constexpr unsigned kMostDepth = 200;

// The first quote, backslash or line end. Other control characters are let through.
size_t find_string_mark(std::string_view text, size_t at) {
  for (; at + SixteenBytes::kSize <= text.size(); at += SixteenBytes::kSize) {
    const SixteenBytes bytes(text.data() + at);
    const u32 marks = bytes.equal('"') | bytes.equal('\\') | bytes.equal('\n');
    if (marks != 0) return at + static_cast<size_t>(std::countr_zero(marks));
  }
  while (at < text.size() && text[at] != '"' && text[at] != '\\' && text[at] != '\n') ++at;
  return at;
}

std::optional<char32_t> read_unit(TextCursor& text) {
  constexpr size_t kDigits = 4;
  if (!text.accept('u') || text.rest.size() < kDigits) return std::nullopt;
  u32 unit = 0;
  const char* const first = text.rest.data();
  if (std::from_chars(first, first + kDigits, unit, 16).ptr != first + kDigits) return std::nullopt;
  text.rest.remove_prefix(kDigits);
  return unit;
}

// What follows a backslash.
std::optional<char32_t> read_escape(TextCursor& text) {
  constexpr std::string_view kLetters = "\"\\/bfnrt";
  constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
  if (!text.done() && kLetters.find(text.peek()) != std::string_view::npos)
    return kMeanings[kLetters.find(text.next())];
  const std::optional<char32_t> unit = read_unit(text);
  if (!unit || !text::is_surrogate(*unit)) return unit;
  const std::optional<char32_t> low = text.accept('\\') ? read_unit(text) : std::nullopt;
  return low ? text::combine_surrogates(*unit, *low) : std::nullopt;
}

bool skip_digits(TextCursor& text) {
  const bool has_one = is_digit(text.peek());
  while (is_digit(text.peek())) text.next();
  return has_one;
}

bool skip_number(TextCursor& text) {
  text.accept('-');
  if (!text.accept('0') && !skip_digits(text)) return false;
  if (text.accept('.') && !skip_digits(text)) return false;
  if (!text.accept('e') && !text.accept('E')) return true;
  if (!text.accept('+')) text.accept('-');
  return skip_digits(text);
}

}  // namespace

size_t past_spaces(std::string_view text, size_t at) {
  while (at < text.size() && is_space(text[at])) ++at;
  return at;
}

void Scanner::skip_spaces() { at_ = past_spaces(text_, at_); }

inline bool Scanner::accept(char mark) {
  if (static_cast<u8>(peek()) <= ' ') skip_spaces();
  if (peek() != mark) return false;
  ++at_;
  return true;
}

bool Scanner::stop(textual::Fault fault) {
  fault_ = std::move(fault);
  return false;
}

bool Scanner::refuse(std::string_view expected) {
  constexpr size_t kShown = 16;
  std::string_view found = text_.substr(at_, kShown);
  found = found.substr(0, found.find_first_of("\r\n"));
  found = found.substr(0, text::find_invalid_utf8(found).value_or(kShown));
  const bool is_cut = at_ == text_.size();
  return stop({is_cut ? text_.find_last_not_of(" \t\r\n") : at_,
               fmt::format("this is not valid JSON: expected {}, but {}", expected,
                           is_cut ? "the text ends" : fmt::format("found '{}'", found))});
}

inline bool Scanner::read_string(Token& token) {
  const size_t first = at_;
  token = {.shape = Shape::String};
  while (at_ = find_string_mark(text_, at_), peek() == '\\') {
    TextCursor escape{text_.substr(at_ + 1)};
    if (!read_escape(escape)) return refuse("the escape of a character");
    at_ = text_.size() - escape.rest.size();
    token.escaped = true;
  }
  if (peek() != '"') return refuse("a closing quote on this line");
  token.text = text_.substr(first, at_++ - first);
  return true;
}

// Python writes NaN and Infinity, though JSON has neither.
bool Scanner::read_word(Token& token) {
  const std::string_view rest = text_.substr(at_);
  if (TextCursor number{rest}; skip_number(number)) {
    token = {rest.substr(0, rest.size() - number.rest.size()), Shape::Number};
  } else {
    constexpr size_t kLongest = std::string_view("-Infinity ").size();
    const std::string_view start = rest.substr(0, kLongest);
    token = {start.substr(0, start.find_first_of(",]} \t\r\n"))};
    if (token.text == "true" || token.text == "false") {
      token.shape = Shape::Boolean;
    } else if (token.text != "null") {
      if (!WordList{"NaN Infinity -Infinity"}.contains(token.text)) return refuse("a value");
      token.shape = Shape::Number;
    }
  }
  at_ += token.text.size();
  return true;
}

bool Scanner::read_value(Token& value, unsigned depth) {
  if (accept('"')) return read_string(value);
  const size_t first = at_;
  const bool is_list = peek() == '[';
  if (!is_list && peek() != '{') return read_word(value);
  if (depth == kMostDepth) {
    return stop({at_, fmt::format("values are nested deeper than the limit of {}", kMostDepth)});
  }
  ++at_;
  if (!(is_list ? read_items(nullptr, depth + 1) : read_members(nullptr, depth + 1))) return false;
  value = {text_.substr(first, at_ - first), is_list ? Shape::List : Shape::Struct};
  return true;
}

bool Scanner::read_items(std::vector<Member>* items, unsigned depth) {
  if (accept(']')) return true;
  Token nested;
  do {
    if (!read_value(items != nullptr ? items->emplace_back().value : nested, depth)) return false;
  } while (accept(','));
  return accept(']') || refuse("',' or ']'");
}

bool Scanner::read_members(std::vector<Member>* record, unsigned depth) {
  if (accept('}')) return true;
  Member nested;
  do {
    // Written in place, as a copy would wait for each of its parts to be stored.
    Member& member = record != nullptr ? record->emplace_back() : nested;
    if (!accept('"')) return refuse("a key in double quotes");
    if (!read_string(member.key)) return false;
    if (!accept(':')) return refuse("':'");
    if (!(accept('"') ? read_string(member.value) : read_value(member.value, depth))) return false;
    if (record != nullptr && has_records_ && record->size() > kMostColumns)
      return stop(textual::too_many_columns(at_));
    if (std::max(member.key.text.size(), member.value.text.size()) > textual::kMostFieldBytes)
      return stop(textual::oversized_field(at_));
  } while (accept(','));
  return accept('}') || refuse("',' or '}'");
}

bool Scanner::pass_to_next_record() {
  if (is_array_ && accept(',')) {
    skip_spaces();
    return peek() == '{' || refuse("a record in braces");
  }
  if (is_array_ && !accept(']')) return refuse("',' or ']'");
  skip_spaces();
  return !is_array_ || at_ == text_.size() || refuse("nothing after the array");
}

bool Scanner::next(std::vector<Member>& record) {
  record.clear();
  if (!accept('{')) return refuse("a record in braces");
  return read_members(&record, 1) && pass_to_next_record();
}

bool Scanner::read_only_value(Token& value, std::vector<Member>* children) {
  has_records_ = false;
  skip_spaces();
  const size_t first = at_;
  const bool is_list = accept('[');
  if (is_list || accept('{')) {
    if (!(is_list ? read_items(children, 1) : read_members(children, 1))) return false;
    value = {text_.substr(first, at_ - first), is_list ? Shape::List : Shape::Struct};
  } else if (!read_value(value, 1)) {
    return false;
  }
  skip_spaces();
  return at_ == text_.size() || refuse("nothing after the value");
}

std::optional<Token> read_whole(std::string_view text, std::vector<Member>& children) {
  children.clear();
  Token value;
  return Scanner(text, 0, false).read_only_value(value, &children) ? std::optional(value)
                                                                   : std::nullopt;
}

std::optional<Token> read_whole(std::string_view text) {
  Token value;
  return Scanner(text, 0, false).read_only_value(value, nullptr) ? std::optional(value)
                                                                 : std::nullopt;
}

std::string fault_in(std::string_view text) {
  Scanner scanner(text, 0, false);
  Token value;
  scanner.read_only_value(value, nullptr);
  return scanner.fault() ? scanner.fault()->message : "";
}

void list_children(const Token& value, std::vector<Member>& children) {
  children.reserve(8);
  children.clear();
  if (value.shape >= Shape::List && !read_whole(value.text, children))
    fail(ErrorKind::Data, "{}", fault_in(value.text));
}

void Scanner::recover(size_t start) {
  at_ = past_spaces(text_, textual::next_line(text_, start));
  fault_.reset();
}

std::string unescape(const Token& token) {
  if (!token.escaped) return std::string(token.text);
  std::string plain;
  for (TextCursor text{token.text}; !text.done();) {
    if (text.accept('\\')) {
      plain += text::spell_code_point(read_escape(text).value_or('?'));
    } else {
      plain += text.next();
    }
  }
  return plain;
}

}  // namespace sluice::io::json
