// No JSON library serves here: this starts in the middle of a file, so that threads can share it,
// and keeps each number as it was written, so that a long one loses no digit.
#pragma once

#include <string>
#include <vector>

#include "io/textual/faults.h"

namespace sluice::io::json {

enum class Shape : u8 { Null, Boolean, Number, String, List, Struct };

struct Token {
  std::string_view text;  // Of a string, without its quotes.
  Shape shape = Shape::Null;
  bool escaped = false;  // `text` still holds escapes, which are valid.
};

struct Member {
  Token key;
  Token value;
};

// Splits text into records, starting at the brace of one. They are the items of an array that ends
// with the text, or they follow one another.
class Scanner {
 public:
  Scanner(std::string_view text, size_t start, bool is_array)
      : text_(text), at_(start), is_array_(is_array) {}

  // False at a fault. There must be text left.
  bool next(std::vector<Member>& record);
  // In its place: one value of any shape, which ends the text. An array's items have no keys.
  bool read_only_value(Token& value, std::vector<Member>* children);
  // After a fault in records that follow one another: goes on from the line after `start`.
  void recover(size_t start);
  // The start of the next record, or the end of the text. After a fault, how far it has looked.
  [[nodiscard]] size_t position() const { return at_; }
  [[nodiscard]] const std::optional<textual::Fault>& fault() const { return fault_; }

 private:
  [[nodiscard]] char peek() const { return at_ < text_.size() ? text_[at_] : '\0'; }
  void skip_spaces();
  bool accept(char mark);
  // Both return false.
  bool stop(textual::Fault fault);
  [[gnu::cold]] bool refuse(std::string_view expected);
  bool read_members(std::vector<Member>* record, unsigned depth);
  bool read_items(std::vector<Member>* items, unsigned depth);
  bool read_value(Token& value, unsigned depth);
  bool read_string(Token& token);
  bool read_word(Token& token);
  bool pass_to_next_record();

  std::string_view text_;
  size_t at_;
  bool is_array_;
  bool has_records_ = true;  // Their keys are columns, which are limited.
  std::optional<textual::Fault> fault_;
};

// The value that is all of the text, and its children. Nothing if it is malformed.
[[nodiscard]] std::optional<Token> read_whole(std::string_view text, std::vector<Member>& children);
[[nodiscard]] std::optional<Token> read_whole(std::string_view text);
// What is wrong with such a text.
[[nodiscard]] std::string fault_in(std::string_view text);
// Of a value that a scanner has given.
void list_children(const Token& value, std::vector<Member>& children);

// The first byte from `at` on that is not white space.
[[nodiscard]] size_t past_spaces(std::string_view text, size_t at);
[[nodiscard]] std::string unescape(const Token& token);

}  // namespace sluice::io::json
