#include "types/nested_text.h"

#include "types/text_cursor.h"
#include "types/value_text.h"

namespace sluice {
namespace {

void append_quoted(std::string& out, std::string_view text) {
  out += '\'';
  for (const char byte : text) {
    if (byte == '\'' || byte == '\\') out += '\\';
    out += byte;
  }
  out += '\'';
}

bool would_be_misread(std::string_view text) {
  return text.empty() || is_space(text.front()) || is_space(text.back()) ||
         equal_ignoring_case(text, "null") ||
         text.find_first_of("\"'(),:=[]{}") != std::string_view::npos;
}

void append_child(std::string& out, Type type, packed::Item item, bool is_bare = false) {
  if (item == packed::kNull) {
    out += "NULL";
  } else if (type.is_nested()) {
    append_nested(out, type, packed::items_in(item));
  } else {
    const std::string text = to_text(packed::unpack(type, {&item, 1}), 0);
    !is_bare&& would_be_misread(text) ? append_quoted(out, text) : static_cast<void>(out += text);
  }
}

// Reads the children's texts between one pair of brackets.
class ChildReader {
 public:
  explicit ChildReader(std::string_view text) : cursor_{text} { cursor_.skip_spaces(); }

  [[nodiscard]] char opening() const { return cursor_.peek(); }

  // `read_one` takes the child or the pair that is next.
  template <typename Read>
  bool read_all(std::string_view brackets, Read read_one) {
    if (!cursor_.accept(brackets[0])) return false;
    close_ = brackets[1];
    cursor_.skip_spaces();
    if (cursor_.accept(close_)) return cursor_.finish();
    do {
      if (!read_one()) return false;
    } while (cursor_.accept(','));
    return cursor_.accept(close_) && cursor_.finish();
  }

  // Up to the sign, which it takes, or without one to the end of the child.
  bool read(packed::Bytes& out, Type type, char sign = '\0') {
    const std::optional<std::string_view> raw = next(sign);
    if (!raw) return false;
    if (equal_ignoring_case(*raw, "null")) {
      out += packed::kNull;
    } else {
      const bool is_quoted = raw->starts_with('\'') || raw->starts_with('"');
      packed::put_text(out, type.is_nested() && !is_quoted ? *raw : plain_);
    }
    return true;
  }

  std::optional<std::string> read_name() {
    return next(':') ? std::optional(plain_) : std::nullopt;
  }

 private:
  // As it is written. `plain_` has it without the quotes that are outside brackets.
  std::optional<std::string_view> next(char sign) {
    cursor_.skip_spaces();
    const std::string_view start = cursor_.rest;
    std::string awaited;
    size_t raw_end = 0;
    size_t plain_end = 0;
    plain_.clear();
    while (!awaited.empty() || !is_end(cursor_.peek(), sign)) {
      if (cursor_.done()) return std::nullopt;
      const bool is_blank = is_space(cursor_.peek());
      if (!take_piece(awaited)) return std::nullopt;
      if (is_blank) continue;
      raw_end = start.size() - cursor_.rest.size();
      plain_end = plain_.size();
    }
    if (sign != '\0') cursor_.next();
    plain_.resize(plain_end);
    return start.substr(0, raw_end);
  }

  [[nodiscard]] bool is_end(char byte, char sign) const {
    return sign != '\0' ? byte == sign : byte == ',' || byte == close_;
  }

  // One byte, or all of a quotation. `awaited` has the brackets that must still close.
  bool take_piece(std::string& awaited) {
    const std::string_view start = cursor_.rest;
    const char first = cursor_.next();
    if (first == '\\' && (cursor_.peek() == '\'' || cursor_.peek() == '"')) {
      if (!awaited.empty()) plain_ += first;
      plain_ += cursor_.next();
      return true;
    }
    if (first != '\'' && first != '"') {
      const size_t kind = std::string_view("[{(").find(first);
      if (!awaited.empty() && first == awaited.back()) awaited.pop_back();
      if (kind != std::string_view::npos) awaited += "]})"[kind];
      plain_ += first;
      return true;
    }
    std::string inside;
    while (!cursor_.accept(first)) {
      cursor_.accept('\\');
      if (cursor_.done()) return false;
      inside += cursor_.next();
    }
    plain_ += awaited.empty() ? inside : start.substr(0, start.size() - cursor_.rest.size());
    return true;
  }

  TextCursor cursor_;
  char close_ = ']';
  std::string plain_;
};

bool split_struct(packed::Bytes& out, Type type, ChildReader& reader) {
  const std::span<const TypeChild> fields = type.children();
  std::vector<packed::Bytes> values(fields.size());
  for (packed::Bytes& value : values) value += packed::kNull;
  const bool is_named = reader.opening() == '{';
  size_t next = 0;
  const bool is_sound = reader.read_all(is_named ? "{}" : "()", [&] {
    std::optional<size_t> place = next++;
    if (is_named) {
      const std::optional<std::string> name = reader.read_name();
      place = name && !name->empty() ? type.find_field(*name) : std::nullopt;
    }
    if (!place || *place >= fields.size()) return false;
    values[*place].clear();
    return reader.read(values[*place], fields[*place].type);
  });
  for (const packed::Bytes& value : values) out += value;
  return is_sound;
}

}  // namespace

void append_nested(std::string& out, Type type, std::string_view items) {
  const std::span<const TypeChild> children = type.children();
  std::string_view brackets = type.id == TypeId::List ? "[]" : "{}";
  if (type.id == TypeId::Struct && children[0].name.empty()) brackets = "()";
  out += brackets[0];
  for (size_t at = 0; !items.empty(); ++at) {
    if (at != 0) out += ", ";
    const packed::Item item = packed::take(items);
    if (type.id == TypeId::List) {
      append_child(out, children[0].type, item, children[0].type.id == TypeId::Json);
    } else if (type.id == TypeId::Map) {
      std::string_view entry = packed::items_in(item);
      append_child(out, children[0].type, packed::take(entry));
      out += '=';
      append_child(out, children[1].type, packed::take(entry));
    } else {
      if (!children[at].name.empty()) {
        append_quoted(out, children[at].name);
        out += ": ";
      }
      append_child(out, children[at].type, item);
    }
  }
  out += brackets[1];
}

bool split_nested(packed::Bytes& out, Type type, std::string_view text) {
  ChildReader reader(text);
  const std::span<const TypeChild> children = type.children();
  if (type.id == TypeId::Struct) return split_struct(out, type, reader);
  if (type.id == TypeId::List)
    return reader.read_all("[]", [&] { return reader.read(out, children[0].type); });
  return reader.read_all("{}", [&] {
    out += packed::kOpen;
    const bool is_sound =
        reader.read(out, children[0].type, '=') && reader.read(out, children[1].type);
    out += packed::kClose;
    return is_sound;
  });
}

}  // namespace sluice
