#include "function/nested/json_path.h"

#include <charconv>

#include "types/text_cursor.h"

namespace sluice::nested {
namespace {

std::optional<i64> read_index(std::string_view digits) {
  i64 index = 0;
  const char* const end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, index);
  return stop == end && error == std::errc() ? std::optional(index) : std::nullopt;
}

std::string_view take_until(TextCursor& text, std::string_view marks) {
  const std::string_view taken = text.rest.substr(0, text.rest.find_first_of(marks));
  text.rest.remove_prefix(taken.size());
  return taken;
}

}  // namespace

std::optional<JsonPath> JsonPath::parse(std::string_view text) {
  JsonPath path;
  if (text.starts_with('$')) {
    if (!path.read_steps(text.substr(1))) return std::nullopt;
  } else if (text.empty() || text.starts_with('/')) {
    path.read_pointer(text);
  } else {
    path.steps_.push_back({std::string(text)});
  }
  return path;
}

bool JsonPath::read_steps(std::string_view text) {
  for (TextCursor cursor{text}; !cursor.done();) {
    Step& step = steps_.emplace_back();
    if (cursor.accept('[')) {
      const std::string_view inside = take_until(cursor, "]");
      step.is_wildcard = inside == "*";
      // # alone is the place after the last.
      step.index = step.is_wildcard || inside == "#"
                       ? INT64_MAX
                       : read_index(inside.substr(inside.starts_with("#-") ? 1 : 0));
      if (!step.index || !cursor.accept(']')) return false;
    } else if (!cursor.accept('.')) {
      return false;
    } else if (cursor.accept('"')) {
      for (step.key.emplace(); !cursor.accept('"'); *step.key += cursor.next()) {
        if (cursor.peek(1) == '"' || cursor.peek(1) == '\\') cursor.accept('\\');
        if (cursor.done()) return false;
      }
    } else {
      step.key = take_until(cursor, ".[");
      step.is_wildcard = step.key == "*";
      if (step.key->empty() || step.key == "**") return false;
    }
  }
  return true;
}

void JsonPath::read_pointer(std::string_view text) {
  for (TextCursor cursor{text}; cursor.accept('/');) {
    std::string key;
    for (TextCursor part{take_until(cursor, "/")}; !part.done();) {
      const char next = part.next();
      const bool is_slash = next == '~' && !part.accept('0') && part.accept('1');
      key += is_slash ? '/' : next;
    }
    steps_.push_back({key, key.starts_with('-') ? std::nullopt : read_index(key)});
  }
}

bool JsonPath::has_wildcard() const { return std::ranges::any_of(steps_, &Step::is_wildcard); }

void JsonPath::follow(const Step& step, io::json::Shape shape,
                      std::vector<io::json::Token>& found) const {
  const bool is_object = shape == io::json::Shape::Struct;
  if (is_object ? !step.key : !step.index) return;
  if (!is_object && !step.is_wildcard) {
    const i64 place = *step.index + (*step.index < 0 ? std::ssize(children_) : 0);
    if (place >= 0 && place < std::ssize(children_))
      found.push_back(children_[static_cast<size_t>(place)].value);
    return;
  }
  for (const auto& [key, value] : children_) {
    if (!step.is_wildcard && (key.escaped ? unescape(key) != step.key : key.text != step.key))
      continue;
    found.push_back(value);
    if (!step.is_wildcard) return;
  }
}

bool JsonPath::find(std::string_view json, std::vector<io::json::Token>& found) {
  found.clear();
  const std::optional<io::json::Token> whole = io::json::read_whole(json, children_);
  if (!whole) return false;
  if (steps_.empty()) found.push_back(*whole);
  for (const Step& step : steps_) {
    if (&step == steps_.data()) {
      follow(step, whole->shape, found);
      continue;
    }
    parents_.swap(found);
    found.clear();
    for (const io::json::Token& parent : parents_) {
      io::json::list_children(parent, children_);
      follow(step, parent.shape, found);
    }
  }
  return true;
}

}  // namespace sluice::nested
