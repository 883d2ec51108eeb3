#include "io/json/nested_reader.h"

#include "base/error.h"
#include "io/json/value_text.h"

namespace sluice::io::json {
namespace {

using textual::Reading;

void put_scalar(packed::Bytes& out, std::string_view text, const Reading& reading,
                std::string_view column) {
  const Storage storage = reading.type.storage();
  if (storage == Storage::Text) return packed::put_text(out, text);
  if (double real = 0; storage == Storage::Real && reading.read(text, real))
    return packed::put_real(out, real);
  if (i64 narrow = 0; storage == Storage::Narrow && reading.read(text, narrow))
    return packed::put_integer(out, narrow);
  if (i128 wide = 0; storage == Storage::Wide && reading.read(text, wide))
    return packed::put_integer(out, wide);
  textual::require_missing(text, column, reading);
  out += packed::kNull;
}

void put_members(packed::Bytes& out, std::span<const Member> members, const Reading& reading,
                 std::string_view column) {
  std::vector<std::pair<std::string, Token>> by_key;
  for (const auto& [key, value] : members) by_key.emplace_back(unescape(key), value);
  const auto key_of = &std::pair<std::string, Token>::first;
  for (size_t at = 0; reading.type.id == TypeId::Map && at < by_key.size(); ++at) {
    packed::put_text(out += packed::kOpen, by_key[at].first);
    put_value(out, by_key[at].second, reading.children[0], column);
    out += packed::kClose;
  }
  std::ranges::sort(by_key, {}, key_of);
  if (const auto twice = std::ranges::adjacent_find(by_key, {}, key_of); twice != by_key.end())
    fail(ErrorKind::File, R"(column "{}": an object has the key "{}" twice)", column, twice->first);
  for (size_t at = 0; reading.type.id == TypeId::Struct && at < reading.children.size(); ++at) {
    const std::string& name = reading.type.children()[at].name;
    const auto found = std::ranges::lower_bound(by_key, name, {}, key_of);
    put_value(out, found != by_key.end() && found->first == name ? found->second : Token(),
              reading.children[at], column);
  }
}

}  // namespace

void put_value(packed::Bytes& out, const Token& value, const Reading& reading,
               std::string_view column) {
  if (value.shape == Shape::Null) {
    out += packed::kNull;
  } else if (reading.type.id == TypeId::Json) {
    std::string text;
    append_minified(text, value);
    packed::put_text(out, text);
  } else if (!reading.type.is_nested()) {
    put_scalar(out, value.escaped ? unescape(value) : value.text, reading, column);
  } else {
    std::vector<Member> children;
    list_children(value, children);
    out += packed::kOpen;
    if (reading.type.id != TypeId::List) put_members(out, children, reading, column);
    for (size_t at = 0; reading.type.id == TypeId::List && at < children.size(); ++at)
      put_value(out, children[at].value, reading.children[0], column);
    out += packed::kClose;
  }
}

}  // namespace sluice::io::json
