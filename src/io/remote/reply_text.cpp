#include "io/remote/reply_text.h"

#include <fmt/format.h>

#include <charconv>

#include "text/characters.h"

namespace sluice::io::remote {
namespace {

std::optional<u64> number_in_base(std::string_view digits, int base) {
  u64 number = 0;
  const char* const end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, number, base);
  return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

std::optional<u64> character_of_entity(std::string_view name) {
  if (name.starts_with("#x")) return number_in_base(name.substr(2), 16);
  if (name.starts_with('#')) return number_in_base(name.substr(1), 10);
  for (const auto& [known, character] :
       {std::pair("amp", '&'), {"lt", '<'}, {"gt", '>'}, {"quot", '"'}, {"apos", '\''}}) {
    if (name == known) return character;
  }
  return std::nullopt;
}

}  // namespace

std::string_view without_outer_spaces(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\r\n";
  text = text.substr(0, text.find_last_not_of(kSpaces) + 1);
  return text.empty() ? text : text.substr(text.find_first_not_of(kSpaces));
}

std::optional<u64> whole_number(std::string_view digits) { return number_in_base(digits, 10); }

std::optional<std::string_view> take_element(std::string_view& xml, std::string_view name) {
  const std::string opening = fmt::format("<{}>", name);
  const size_t start = xml.find(opening);
  const size_t end = xml.find(fmt::format("</{}>", name), start);
  if (end == std::string_view::npos) return std::nullopt;
  const std::string_view inner = xml.substr(0, end).substr(start + opening.size());
  xml.remove_prefix(end);
  return inner;
}

std::string element_text(std::string_view xml, std::string_view name) {
  constexpr u64 kLastCharacter = 0x10ffff;
  std::string plain;
  for (std::string_view rest = take_element(xml, name).value_or(""); !rest.empty();) {
    const size_t end = rest.front() == '&' ? rest.find(';') : std::string_view::npos;
    const std::optional<u64> character =
        end == std::string_view::npos ? std::nullopt : character_of_entity(rest.substr(1, end - 1));
    if (character && *character <= kLastCharacter) {
      plain += text::encode(std::u32string(1, static_cast<char32_t>(*character)));
      rest.remove_prefix(end + 1);
    } else {
      plain += rest.front();
      rest.remove_prefix(1);
    }
  }
  return plain;
}

}  // namespace sluice::io::remote
